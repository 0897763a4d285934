"""Writes and undoes manual reviews: the rows of history that record a reset or a new due date."""

from collections.abc import Callable, Sequence
from typing import Any
from uuid import uuid4

from django.db.models import Exists, Max, OuterRef, Subquery

from core.models import Card, ChangePart, Review
from core.undo.recording import Recorder
from core.undo.restoring import PartResult
from core.vocabulary import ReviewKind
from core.writes.writer import Writer
from scheduling.card_state.replaying import replay_cards


def reschedule_each(
    recorder: Recorder,
    card_ids: Sequence[int],
    kind: ReviewKind,
    rule: Callable[[Card], None],
    only: Callable[[Card], bool] = lambda card: True,
) -> int:
    """Apply `rule` to each card that `only` accepts, log a manual review, and return the number of cards."""

    def work(writer: Writer, cards: list[Card]) -> int:
        cards = list(filter(only, cards))
        recent = Review.objects.filter(card__in=cards, at_ms__gte=recorder.now_ms)
        latest_ms = dict(recent.values_list("card").annotate(Max("at_ms")))
        reviews = []
        for card in cards:
            review = {
                "owner_id": recorder.user.pk,
                "card_id": card.pk,
                "kind": kind,
                "key": uuid4(),
                "at_ms": max(recorder.now_ms, latest_ms.get(card.pk, 0) + 1, (card.start_ms or 0) + 1),
                "study_day": recorder.today,
                "duration_ms": 0,
                "interval_before_s": card.scheduled_wait_s,
                **Review.before_columns(card, Review.MANUAL_CARD_FIELDS),
            }
            rule(card)
            if kind != ReviewKind.RESCHEDULE:
                card.suspended, card.buried_until_day, card.burial = False, 0, None
            reviews.append(review | {"interval_after_s": card.scheduled_wait_s})
        memory_fields = Card.MEMORY_FIELDS if kind == ReviewKind.RESET else ()
        writer.save_many(cards, (*Review.MANUAL_CARD_FIELDS, *memory_fields))
        recorder.add_reviews(writer, reviews)
        return len(cards)

    return recorder.in_chunks(Card.objects.live(), card_ids, work)


def undo_manual_reviews(writer: Writer, part: ChangePart) -> PartResult:
    """Undo the manual reviews that `part` lists.

    A review is undone if it is still its card's latest, or if it and all later reviews are automatic
    reschedulings.
    """
    reviews = Review.objects.not_undone().filter(pk__in=[pk for (pk,) in part.rows])
    later = Review.objects.not_undone().filter(card=OuterRef("card"), at_ms__gt=OuterRef("at_ms"))
    moved_again = reviews.filter(
        Exists(later), ~Exists(later.exclude(kind=ReviewKind.RESCHEDULE)), kind=ReviewKind.RESCHEDULE
    )
    moves = list(moved_again.annotate(next_id=Subquery(later.order_by("at_ms").values("pk")[:1])))
    _merge_into_later_moves(writer, moves)

    latest = list(reviews.filter(~Exists(later)).select_related("card"))
    for review in latest:
        review.restore_card(review.card)
    writer.save_many([review.card for review in latest], Review.MANUAL_CARD_FIELDS)

    undone = [review.pk for review in (*moves, *latest)]
    writer.update(Review.objects.filter(pk__in=undone), undone=True)
    replay_cards(writer, [review.card_id for review in latest])
    return PartResult(undone, left=list(reviews.values_list("pk", flat=True)))


def _merge_into_later_moves(writer: Writer, moves: Sequence[Any]) -> None:
    """Copy the "before" columns of each move to the next move of the same card.

    The card keeps the due date that the later move gave it. Undoing the later move will then undo both.
    """
    # Rescheduling never changes the phase, so the later move already has the right one.
    columns = [
        "interval_before_s",
        *(f"{name}_before" for name in Review.MANUAL_CARD_FIELDS if name != "phase"),
    ]
    later = [Review(pk=move.next_id, **{name: getattr(move, name) for name in columns}) for move in moves]
    writer.save_many(later, columns)

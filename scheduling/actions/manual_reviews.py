"""Writes and undoes manual reviews: the rows of history that record a reset or a new due date."""

from collections.abc import Callable, Sequence
from typing import Any
from uuid import uuid4

from django.db.models import Exists, Max, Min, OuterRef, QuerySet, Subquery

from core.basics.days import latest_plausible_ms
from core.models import Card, Change, ChangePart, Review
from core.models.lookups import id_in
from core.undo.recording import Recorder
from core.undo.restoring import PartResult
from core.vocabulary import Phase, ReviewKind
from core.writes.writer import Writer
from scheduling.card_state.replaying import replay_cards


def reschedule_each(
    recorder: Recorder, card_ids: Sequence[int], kind: ReviewKind, rule: Callable[[Card], None]
) -> int:
    """Apply `rule` to each card, log a manual review, and return the number of cards.

    A card that is answered while this runs keeps the schedule of that answer. If the action is sent again
    after an interruption, it skips the cards that it has already changed.
    """
    done = logged_reviews(recorder.change)
    began, changed = last_review_before(done), set(done.values_list("card", flat=True))

    def work(writer: Writer, cards: list[Card]) -> int:
        answered = answered_since(began, cards)
        return reschedule_chunk(recorder, writer, [c for c in cards if c.pk not in answered], kind, rule)

    recorder.in_chunks(Card.objects.live(), [pk for pk in card_ids if pk not in changed], work)
    return len(logged_review_ids(recorder.change))


def reschedule_chunk(
    recorder: Recorder, writer: Writer, cards: list[Card], kind: ReviewKind, rule: Callable[[Card], None]
) -> int:
    recent = Review.objects.not_in_the_future().filter(card__in=cards, at_ms__gte=recorder.now_ms)
    latest_ms = dict(recent.values_list("card").annotate(Max("at_ms")))
    reviews, plausible_ms = [], latest_plausible_ms()
    were_new = [card.pk for card in cards if card.phase == Phase.NEW]
    for card in cards:
        start_ms = card.start_ms if card.start_ms and card.start_ms <= plausible_ms else 0
        review = {
            "owner_id": recorder.user.pk,
            "card_id": card.pk,
            "kind": kind,
            "key": uuid4(),
            "at_ms": max(recorder.now_ms, latest_ms.get(card.pk, 0) + 1, start_ms + 1),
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
    if kind == ReviewKind.SET_DUE:
        # A new card has no memory state, even if it has imported history. That history counts from now on.
        answers = Review.objects.answers().filter(card__in=were_new)
        replay_cards(writer, list(set(answers.values_list("card", flat=True))))
    return len(cards)


def logged_review_ids(change: Change) -> list[int]:
    """Return the ids of the manual reviews that the change has written so far."""
    parts = change.parts.filter(model=Review._meta.label_lower)
    return [pk for rows in parts.values_list("rows", flat=True) for (pk,) in rows]


def logged_reviews(change: Change) -> QuerySet[Review]:
    return Review.objects.filter(id_in("pk", logged_review_ids(change)))


def last_review_before(logged: QuerySet[Review]) -> int:
    """Return a review id that marks when an action began, given the reviews that it has written so far."""
    first_id: int | None = logged.aggregate(first=Min("pk"))["first"]
    return first_id - 1 if first_id else int(Review.objects.aggregate(last=Max("pk", default=0))["last"])


def answered_since(review_id: int, cards: Sequence[Card]) -> set[int]:
    """Return the ids of those cards that were answered after that review was stored. Imports do not count."""
    answers = Review.objects.answers().filter(card__in=cards, pk__gt=review_id, imported_by=None)
    return set(answers.values_list("card", flat=True))


def undo_manual_reviews(writer: Writer, part: ChangePart) -> PartResult:
    """Undo the manual reviews that `part` lists.

    A review is undone if it is still its card's latest, or if it and all later reviews are automatic
    reschedulings.
    """
    reviews = Review.objects.not_undone().filter(pk__in=[pk for (pk,) in part.rows])
    history = Review.objects.affecting_schedule().not_in_the_future()
    later = history.filter(card=OuterRef("card"), at_ms__gt=OuterRef("at_ms"))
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

"""Puts back the rows that a change overwrote. One that has changed again since is left as it is."""

from collections.abc import Sequence
from typing import Any

from django.apps import apps
from django.db.models import Exists, OuterRef, Subquery

from core.content.decks import ensure_deck
from core.models import Card, Change, ChangePart, Deck, Note, Review, User
from core.undo.recording import save_columns, values_of
from core.vocabulary import ReviewKind
from core.writes.chunks import ChunkedWriter
from scheduling.card_state.replaying import replay_cards
from scheduling.study.answering import restore


def restore_change(user: User, change: Change) -> int:
    """Counts the rows."""
    writer, restored = ChunkedWriter(user), 0
    for part_id in list(change.parts.order_by("-pk").values_list("pk", flat=True)):
        with writer.chunk() as current:
            if part := ChangePart.objects.filter(pk=part_id).first():
                is_history = part.model == Review._meta.label_lower
                restored += _undo_reviews(current, part) if is_history else _restore_rows(current, part)
    return restored


def _undo_reviews(user: User, part: ChangePart) -> int:
    later = Review.objects.not_undone().filter(card=OuterRef("card"), at_ms__gt=OuterRef("at_ms"))
    rows = Review.objects.not_undone().filter(pk__in=[pk for (pk,) in part.rows])
    covered = rows.filter(
        Exists(later), ~Exists(later.exclude(kind=ReviewKind.RESCHEDULE)), kind=ReviewKind.RESCHEDULE
    )
    handed_on = _hand_on(list(covered.annotate(next_id=Subquery(later.order_by("at_ms").values("pk")[:1]))))
    if not (reviews := list(rows.filter(~Exists(later)).select_related("card"))):
        return handed_on
    for review in reviews:
        columns = restore(review.card, review)
    save_columns([review.card for review in reviews], columns)
    Review.objects.filter(pk__in=[review.pk for review in reviews]).update(undone=True)
    replay_cards(user, [review.card_id for review in reviews])
    return handed_on + len(reviews)


def _hand_on(moves: Sequence[Any]) -> int:
    """These cards were moved again since. They stay, and undoing that later move goes all the way back."""
    columns = ["before", "interval_before_s"]
    save_columns(
        [Review(pk=move.next_id, **{name: getattr(move, name) for name in columns}) for move in moves],
        columns,
    )
    return Review.objects.filter(pk__in=[move.pk for move in moves]).update(undone=True)


def _restore_rows(user: User, part: ChangePart) -> int:
    model = apps.get_model(part.model)
    rows = model.objects.filter(owner=user)
    found = (rows if model is Deck else rows.only(*part.columns)).in_bulk([pk for pk, _, _ in part.rows])
    decks = Deck.objects.owned_by(user)
    deck_ids, names = (
        set(decks.values_list("pk", flat=True)),
        set(decks.live().values_list("folded_name", flat=True)),
    )
    restored = []
    for pk, before, after in part.rows:
        row, values = found.get(pk), dict(zip(part.columns, before, strict=True))
        if row is None or values_of(row, part.columns) != after:
            continue
        if ("deck_id" in values and values["deck_id"] not in deck_ids) or (
            model is Deck and row.folded_name in names
        ):
            continue  # Its deck is gone for good; or a new deck has its name, and will take its cards.
        vars(row).update(values)
        restored.append(row)
    save_columns(restored, part.columns)
    if model is Deck:
        for deck in restored:
            ensure_deck(user, deck.name)  # Its parents may have been deleted since.
    elif model is Card and {"deck_id", "deleted_ms"} & set(part.columns):
        _settle(user, [card.pk for card in restored])
    return len(restored)


def _settle(user: User, card_ids: Sequence[int]) -> None:
    """A card that is back needs a deck and a note that are not deleted, and that deck's model."""
    cards = Card.objects.live().filter(pk__in=card_ids)
    for deck in Deck.objects.filter(pk__in=cards.values("deck"), deleted_ms__isnull=False):
        cards.filter(deck=deck).update(deck=ensure_deck(user, deck.name, preset=deck.preset))
    Note.objects.filter(pk__in=cards.values("note"), deleted_ms__isnull=False).update(deleted_ms=None)
    replay_cards(user, card_ids)

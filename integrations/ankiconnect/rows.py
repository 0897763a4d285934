"""Finds a learner's rows by the ids and names that clients use. Notes and cards go by their Anki ids."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from django.db.models import QuerySet

from collection.editing.actions import Action, start_action
from core.basics.batches import batches
from core.basics.errors import InvalidInput
from core.collection_rules.decks import find_deck
from core.models import Card, Change, Deck, Job, Note
from core.models.lookups import id_in
from integrations.ankiconnect.calls import Call, Failure

_Row = TypeVar("_Row", Card, Note)
_ROWS_PER_QUERY = 100


def cards_of(call: Call) -> QuerySet[Card]:
    return Card.objects.owned_by(call.user).live()


def notes_of(call: Call) -> QuerySet[Note]:
    return Note.objects.owned_by(call.user).live()


def in_batches(call: Call, rows: QuerySet[_Row], ids: Sequence[int]) -> Iterator[list[_Row | None]]:
    """Yield the rows in the order of the ids, with None for an unknown id."""
    for batch in batches(ids, _ROWS_PER_QUERY):
        call.budget.spend()
        found = {row.source_id: row for row in rows.filter(source_id__in=batch)}
        yield [found.get(each) for each in batch]


def values_of(rows: QuerySet[Any], ids: Sequence[int], *columns: str) -> dict[int, tuple[Any, ...]]:
    """Return some columns for each id that is known."""
    return {
        row[0]: row[1:]
        for row in rows.filter(id_in("source_id", list(ids))).values_list("source_id", *columns)
    }


def note_with_id(call: Call, note_id: int) -> Note:
    if note := notes_of(call).filter(source_id=note_id).select_related("note_type").first():
        return note
    raise Failure(f"Note was not found: {note_id}")


def card_keys(call: Call, card_ids: Sequence[int], *, must_exist: bool = False) -> list[int]:
    """Return the primary keys of the cards, in ascending order."""
    found = values_of(cards_of(call), card_ids, "pk")
    if must_exist and (unknown := [each for each in card_ids if each not in found]):
        raise Failure(f"Card was not found: {unknown[0]}")
    return sorted(pk for (pk,) in found.values())


def card_keys_of_notes(call: Call, note_ids: Sequence[int]) -> list[int]:
    notes = notes_of(call).filter(id_in("source_id", list(note_ids)))
    return list(Card.objects.live().filter(note__in=notes).order_by("pk").values_list("pk", flat=True))


def deck_named(call: Call, name: str) -> Deck | None:
    with suppress(InvalidInput):  # No deck can have such a name.
        return find_deck(call.user, name)
    return None


def act(call: Call, name: str, cards: list[int], argument: Any = None) -> Change | Job | None:
    """Start an action on the cards with these primary keys, if there are any."""
    return start_action(call.user, Action(name, cards, argument), now_ms=call.now_ms) if cards else None

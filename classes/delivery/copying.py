"""Copies new notes to a pupil inside the database, which is many times faster than loading them.

This covers nearly all of a first delivery. Any note that needs a decision is left to `notes.py`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import BigIntegerField, Case, Exists, F, OuterRef, Subquery, Value, When, Window
from django.db.models.functions import DenseRank, RowNumber

from classes.delivery.context import Delivery
from classes.models import CardLink, SharedCard, SharedNote
from collection.importing.note_plans import TABLE
from core.collection_rules.notes import CONTENT_FIELDS
from core.collection_rules.source_ids import next_source_id
from core.models import Card, Note
from core.models.lookups import id_in

_COPIED_COLUMNS = ("guid", "created_ms", "modified_ms", "last_imported", *CONTENT_FIELDS)


def copy_new_notes(delivery: Delivery, note_ids: Sequence[int]) -> set[int]:
    """Copy those of the shared notes that the pupil can take as they are, and return their ids."""
    writer, pupil = delivery.writer, delivery.writer.user
    found = _unknown_notes(delivery, note_ids)
    conversions = {origin: delivery.types.conversion(writer, None, origin) for _, origin, _ in found}
    types = {origin: each.note_type.pk for origin, each in conversions.items() if each.is_exact_copy}
    if not (ids := {pk for pk, origin, _ in found if origin in types}):
        return ids
    decks = {
        deck: delivery.decks.id_for(deck) for deck in sorted({deck for pk, _, deck in found if pk in ids})
    }
    columns: dict[str, Any] = {name: F(name) for name in _COPIED_COLUMNS}
    last_source_id = next_source_id(writer, Note, delivery.now_ms) - 1
    columns["source_id"] = Window(RowNumber(), order_by="pk") + _big(last_source_id)
    notes = SharedNote.objects.filter(id_in("pk", list(ids)))
    writer.insert_from(
        Note, notes.order_by("pk"), owner=pupil.pk, note_type=_mapped("type_origin", types), **columns
    )
    cards = SharedCard.objects.filter(
        id_in("note", list(ids)), id_in("deck_origin", list(decks)), is_removed=False
    )
    own_note = Note.objects.filter(owner=pupil, guid=OuterRef("note__guid"))
    writer.insert_from(
        Card,
        cards.order_by("note", "ord"),
        owner=pupil.pk,
        note=Subquery(own_note.values("pk")),
        deck=_mapped("deck_origin", decks),
        ord=F("ord"),
        created_ms=delivery.now_ms,
        source_id=Window(RowNumber(), order_by=["note", "ord"])
        + _big(next_source_id(writer, Card, delivery.now_ms) - 1),
        new_position=Window(DenseRank(), order_by="note") + _big(delivery.next_position(len(ids)) - 1),
    )
    own_card = Card.objects.filter(note__owner=pupil, note__guid=OuterRef("note__guid"), ord=OuterRef("ord"))
    writer.insert_from(
        CardLink,
        cards,
        copy=delivery.copy.pk,
        shared_card=F("pk"),
        card=Subquery(own_card.values("pk")),
        version=F("note__version"),
        deck_origin=F("deck_origin"),
    )
    return ids


def _unknown_notes(delivery: Delivery, note_ids: Sequence[int]) -> list[tuple[int, int, int]]:
    """Return the note, note type and deck of each released card whose note the pupil has never had."""
    own = Note.objects.owned_by(delivery.writer.user)
    cards = SharedCard.objects.filter(
        id_in("note", list(note_ids)),
        ~Exists(own.filter(guid=OuterRef("note__guid"))),
        ~Exists(
            own.filter(first_field_hash=OuterRef("note__first_field_hash"), last_imported__has_key=TABLE)
        ),
    )
    is_linked = Exists(CardLink.objects.filter(copy=delivery.copy, shared_card=OuterRef("pk")))
    rows = list(cards.values_list("note", "note__type_origin", "deck_origin", "is_removed", is_linked))
    known = {pk for pk, *_, has_link in rows if has_link}
    return [
        (pk, origin, deck)
        for pk, origin, deck, is_removed, _ in rows
        if not (is_removed or pk in known or deck in delivery.unreleased)
    ]


def _mapped(column: str, values: Mapping[int, int]) -> Case:
    return Case(*(When(**{column: key}, then=_big(value)) for key, value in values.items()))


def _big(number: int) -> Value:
    return Value(number, BigIntegerField())

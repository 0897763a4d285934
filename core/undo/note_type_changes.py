"""Records that notes got another note type, and undoes that.

A note and its cards are one row of the record, because the numbers of the cards fit only one of the two
note types.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import F

from core.collection_rules.cards import TEMPORARY_ORD_OFFSET, remove_cards
from core.collection_rules.merging_types import original_names
from core.collection_rules.notes import CONTENT_FIELDS, set_content
from core.models import Card, Change, ChangePart, Deck, Note, NoteType
from core.undo.earlier_values import values_to_restore
from core.undo.field_patches import checksum, patches_between
from core.undo.left_rows import Reason
from core.undo.restoring import PartResult, restore_decks_and_notes
from core.writes.writer import Writer

_NOTE_COLUMNS = ["note_type_id", "fields", "tags", "modified_ms"]
# `design` identifies the fields and templates of the note type. `cards` has the values of `_CardPlace`.
COLUMNS = [*_NOTE_COLUMNS, "design", "cards"]
_CardPlace = tuple[int, int, int, int | None]  # These are a card's id, `ord`, `deck_id` and `deleted_ms`.


class NoteTypeRecording:
    """Make this before the notes are changed, and call `save` afterwards."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self._notes, self._before = notes, _states(notes)

    def save(self, change: Change) -> None:
        rows = []
        for note, before, after in zip(self._notes, self._before, _states(self._notes), strict=True):
            before["fields"], after["fields"] = (
                patches_between(before["fields"], note.fields),
                checksum(note.fields),
            )
            rows.append([note.pk, list(before.values()), list(after.values())])
        if rows:
            change.parts.create(model=Note._meta.label_lower, columns=COLUMNS, rows=rows)


def restore_note_types(writer: Writer, part: ChangePart) -> PartResult:
    """Give the notes their earlier note types, fields and cards, unless any of those has changed since."""
    notes = Note.objects.owned_by_without_index(writer.user.pk).live().in_bulk([pk for pk, _, _ in part.rows])
    types = NoteType.objects.owned_by(writer.user).in_bulk()
    designs = {pk: _design(each) for pk, each in types.items() if each.replaced_by_id is None}
    restored, places, reasons = [], dict[int, list[_CardPlace]](), dict[int, Reason]()
    for pk, *sides in part.rows:
        before, after = (dict(zip(COLUMNS, side, strict=True)) for side in sides)
        if pk not in notes or before["note_type_id"] not in types:
            reasons[pk] = Reason.PLACE_GONE if pk in notes else Reason.GONE
            continue
        note = notes[pk]
        values = values_to_restore(
            note, *({name: side[name] for name in _NOTE_COLUMNS} for side in (before, after))
        )
        if values is None or any(
            designs.get(side["note_type_id"]) != side["design"] for side in (before, after)
        ):
            reasons[pk] = Reason.CHANGED
            continue
        note.note_type, note.modified_ms = types[values["note_type_id"]], values["modified_ms"]
        set_content(note, values["fields"], [values["tags"]])
        restored.append(note)
        places[pk] = before["cards"]
    writer.save_many(restored, [*CONTENT_FIELDS, "note_type_id", "modified_ms"])
    _restore_cards(writer, places)
    return PartResult(list(places), list(reasons), reasons)


def _restore_cards(writer: Writer, places: dict[int, list[_CardPlace]]) -> None:
    present = Card.objects.filter(note__in=list(places))
    decks = dict(present.values_list("note", "deck"))
    earlier = {place[0]: (note_id, *place[1:]) for note_id, of_note in places.items() for place in of_note}
    remove_cards(writer, present.exclude(pk__in=list(earlier)))
    writer.update(present, ord=F("ord") + TEMPORARY_ORD_OFFSET)
    known_decks = set(Deck.objects.owned_by(writer.user).values_list("pk", flat=True))
    cards = []
    for card in Card.objects.filter(pk__in=list(earlier)).only("note", "deck"):
        note_id, card.ord, deck_id, card.deleted_ms = earlier[card.pk]
        if card.note_id is None:  # The change had left only the card's history.
            card.note_id, card.deck_id = note_id, deck_id if deck_id in known_decks else decks[note_id]
        if card.note_id == note_id:
            cards.append(card)
    writer.save_many(cards, ["note_id", "ord", "deck_id", "deleted_ms"])
    restore_decks_and_notes(writer, [card.pk for card in cards])


def _states(notes: Sequence[Note]) -> list[dict[str, Any]]:
    places = defaultdict(list)
    rows = Card.objects.filter(note__in=notes).values_list("note", "pk", "ord", "deck", "deleted_ms")
    for note_id, *place in rows:
        places[note_id].append(place)
    designs = {note_type.pk: _design(note_type) for note_type in {note.note_type for note in notes}}
    return [
        {name: getattr(note, name) for name in _NOTE_COLUMNS}
        | {"design": designs[note.note_type_id], "cards": places[note.pk]}
        for note in notes
    ]


def _design(note_type: NoteType) -> str:
    return checksum([*original_names(note_type.fields), "", *original_names(note_type.templates)])

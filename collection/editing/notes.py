"""Adding notes by hand."""

import unicodedata
from collections.abc import Iterable, Mapping

from core.decks import ensure_deck
from core.errors import InvalidInput
from core.models import Card, Deck, Note, NoteType, User
from core.notes import new_guid, next_new_position, next_source_id, set_content
from core.rendering.cards import card_ordinals
from core.vocabulary import NoteKind
from core.writing import locked


def add_note(
    user: User,
    deck: Deck,
    note_type: NoteType,
    fields: Mapping[str, str],
    tags: Iterable[str],
    *,
    now_ms: int,
) -> Note:
    values = _field_values(note_type, fields)
    with locked(user):
        if note_type.pk is None:
            note_type.save()
        note = Note(owner=user, note_type=note_type, guid=new_guid(), created_ms=now_ms, modified_ms=now_ms)
        set_content(note, values, tags)
        if not (ordinals := card_ordinals(note_type.layout, note.fields, note.tags)):
            raise InvalidInput("fields", _why_no_card(note_type))
        note.save()
        position = next_new_position(user)
        Card.objects.bulk_create(
            Card(
                owner=user,
                note=note,
                deck=_deck_for(user, note_type, ord) or deck,
                ord=ord,
                new_position=position,
                source_id=source_id,
                created_ms=now_ms,
            )
            for source_id, ord in enumerate(ordinals, next_source_id(user, now_ms))
        )
    return note


def _field_values(note_type: NoteType, fields: Mapping[str, str]) -> list[str]:
    names = note_type.field_names
    if unknown := [name for name in fields if name not in names]:
        raise InvalidInput("fields", f"{note_type} has no field “{unknown[0]}”. It has: {', '.join(names)}.")
    # 0x1F separates the fields in Anki's files.
    return [unicodedata.normalize("NFC", fields.get(name, "")).replace("\x1f", "") for name in names]


def _deck_for(user: User, note_type: NoteType, ord: int) -> Deck | None:
    """A template may send its cards to a deck of its own."""
    name = note_type.templates[ord if note_type.kind == NoteKind.NORMAL else 0].get("deck")
    return ensure_deck(user, name) if name else None


def _why_no_card(note_type: NoteType) -> str:
    if note_type.kind == NoteKind.NORMAL:
        return f"The front of the card would be empty. Fill in {note_type.field_names[0]}."
    return "A cloze note needs something to hide. Mark it like this: {{c1::Paris}}."

"""Runs the steps of an import in order, and builds its report."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from collection.formats.records import CardRecord, NoteRecord, Source
from collection.importing.cards import CardWriter
from collection.importing.context import ImportContext
from collection.importing.decks import Decks
from collection.importing.media import import_media
from collection.importing.note_types import import_note_types
from collection.importing.notes import NoteWriter
from collection.importing.undoing import delete_empty_decks
from core.models import Card, Deck, Import, MediaFile, Note, Review
from core.writes.chunks import Chunks
from scheduling.card_state.replaying import replay_collection

_Record = TypeVar("_Record", NoteRecord, CardRecord)

# Cost is measured in reviews written. Writing a note or card takes about as long as writing eight reviews.
_CHUNK_COST, _OBJECT_COST = 3000, 8
_MEDIA_FILE_ROWS = 20  # The progress bar counts one media file as this many rows.


def import_source(
    entry: Import, source: Source, *, parent_deck: str, now_ms: int, report: Callable[[float, str], None]
) -> dict[str, Any]:
    """Import the source and return the report.

    It is safe to call this again after an interruption, because rows that already exist are recognised.
    """
    context, total, done = ImportContext(entry, source.warnings, now_ms), source.row_count, 0
    total += _MEDIA_FILE_ROWS * len(source.media)

    def advance(rows: int, stage: str) -> None:
        nonlocal done
        report(min(1.0, done / max(1, total)), stage)
        done += rows

    renamed = import_media(context, source.media, lambda: advance(_MEDIA_FILE_ROWS, "Storing media"))
    decks = Decks(context, parent_deck)
    decks.import_decks(source.decks, source.presets)
    cards = CardWriter(context, decks)
    notes = NoteWriter(context, cards, import_note_types(context, source.note_types, renamed), renamed)
    notes_read = 0
    for note_records, rows in _chunks(source.notes, context.chunks):
        advance(rows, "Adding notes, cards and history")
        notes.write(note_records)
        notes_read += len(note_records)
    for histories, rows in _chunks(source.histories, context.chunks):
        advance(rows, "Adding history")
        drafts = [cards.draft(history, with_note=False) for history in histories]
        with context.chunks.writing() as writer:
            cards.write(writer, [(None, draft) for draft in drafts])
    if Note.objects.owned_by(entry.owner).filter(imported_by=entry).count() < notes_read:
        with context.chunks.writing() as writer:
            # Cards that already existed stay in their current decks, so some new decks may be empty.
            delete_empty_decks(writer, entry)
    if decks.ids_with_changed_preset:
        replay_collection(entry.owner, lambda _: advance(0, "Updating cards"))
    return _report(context, notes_read) | {"warnings": source.warnings.lines()}


def _chunks(records: Iterable[_Record], chunks: Chunks) -> Iterator[tuple[list[_Record], int]]:
    """Yield the records in chunks, each together with its total number of notes, cards and reviews."""
    chunk: list[_Record] = []
    objects, reviews, size = 0, 0, chunks.size(_CHUNK_COST)
    for record in records:
        chunk.append(record)
        cards = record.cards if isinstance(record, NoteRecord) else [record]
        objects += len(cards) + isinstance(record, NoteRecord)
        reviews += sum(len(card.reviews) for card in cards)
        if objects * _OBJECT_COST + reviews >= size:
            yield chunk, objects + reviews
            chunk, objects, reviews, size = [], 0, 0, chunks.size(_CHUNK_COST)
    if chunk:
        yield chunk, objects + reviews


def _report(context: ImportContext, notes_read: int) -> dict[str, int]:
    """Return the counts for the report. They come from the database, so they include earlier attempts too."""
    made = {"owner": context.user, "imported_by": context.entry}
    cards, notes = (context.change.parts.filter(model=model._meta.label_lower) for model in (Card, Note))
    cards_changed = joined = 0
    for part in cards.iterator():
        cards_changed += len(part.rows)
        if "note_id" in part.columns:  # These cards were history without a note, and have one now.
            joined += len(part.rows)
    added = Note.objects.filter(**made).count()
    updated = len({row[0] for part in notes.iterator() for row in part.rows})
    return {
        "notes": added,
        "cards": Card.objects.filter(**made).live().count() + joined,
        "reviews": Review.objects.filter(**made).count(),
        "media": MediaFile.objects.filter(**made).count(),
        "decks": Deck.objects.filter(**made).count(),
        "updated_notes": updated,
        "updated_cards": cards_changed - joined,
        "unchanged_notes": max(0, notes_read - added - updated),
    }

"""Runs the steps of an import in order, and builds its report."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from collection.formats.options import ImportOptions
from collection.formats.records import CardRecord, NoteRecord, Source
from collection.importing.calendars import history_calendar
from collection.importing.cards import CardWriter
from collection.importing.context import ImportContext
from collection.importing.decks import Decks, deck_name_in
from collection.importing.media import import_media
from collection.importing.note_plans import NotePlanner, Outcome
from collection.importing.notes import NoteWriter
from collection.importing.undoing import delete_empty_decks
from core.accounts.services import change_settings
from core.models import Card, Deck, Import, MediaFile, Review
from core.writes.chunks import Chunks
from scheduling.card_state.replaying import replay_collection

_Record = TypeVar("_Record", NoteRecord, CardRecord)

# Cost is measured in reviews written. Writing a note or card takes about as long as writing eight reviews.
_CHUNK_COST, _OBJECT_COST = 3000, 8
_MEDIA_FILE_ROWS = 20  # The progress bar counts one media file as this many rows.


def import_source(
    entry: Import,
    source: Source,
    options: ImportOptions,
    *,
    now_ms: int,
    report: Callable[[float, str], None],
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

    renamed = import_media(
        context, source.media, lambda: advance(_MEDIA_FILE_ROWS, "Saving pictures and sounds")
    )
    decks = Decks(context, partial(deck_name_in, source, options))
    decks.import_decks(source.decks, source.presets)
    calendar = history_calendar(entry.owner, source)
    cards = CardWriter(context, decks, calendar)
    notes = NoteWriter(context, cards, NotePlanner(entry.owner, source, options, renamed, now_ms))
    for note_records, rows in _chunks(source.notes, context.chunks):
        advance(rows, "Adding notes, cards and past answers")
        notes.write(note_records)
    for histories, rows in _chunks(source.histories, context.chunks):
        advance(rows, "Adding past answers")
        drafts = cards.drafts(histories, with_note=False)
        with context.chunks.writing() as writer:
            cards.write(writer, [(None, draft) for draft in drafts])
    if notes.outcomes[Outcome.NEW] < notes.outcomes.total():
        with context.chunks.writing() as writer:
            # Cards that already existed stay in their current decks, so some new decks may be empty.
            delete_empty_decks(writer, entry)
    if decks.ids_with_changed_preset:
        replay_collection(entry.owner, lambda _: advance(0, "Updating cards"))
    if calendar.rollover_hour != entry.owner.rollover_hour:
        change_settings(entry.owner, rollover_hour=calendar.rollover_hour)
    return _report(context, notes.outcomes) | {"warnings": source.warnings.lines()}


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


def _report(context: ImportContext, notes: Counter[Outcome]) -> dict[str, int]:
    """Return the counts for the report. They include what earlier attempts wrote."""
    made = {"owner": context.user, "imported_by": context.entry}
    cards_changed = cards_back = 0
    for part in context.change.parts.filter(model=Card._meta.label_lower).iterator():
        for _, _, after in part.rows:
            values = dict(zip(part.columns, after, strict=True))
            # Such a card was deleted, or was history without a note.
            is_back = "note_id" in values or values.get("deleted_ms", 0) is None
            cards_back, cards_changed = cards_back + is_back, cards_changed + (not is_back)
    return {
        "notes": notes[Outcome.NEW],
        "cards": Card.objects.filter(**made).live().count() + cards_back,
        "reviews": Review.objects.filter(**made).count(),
        "media": MediaFile.objects.filter(**made).count(),
        "reading_cards": Card.objects.filter(**made, deck__mode=Deck.Mode.READING).live().count(),
        "decks": Deck.objects.filter(**made).count(),
        "updated_notes": notes[Outcome.UPDATED],
        "updated_cards": cards_changed,
        "unchanged_notes": notes[Outcome.UNCHANGED],
        "conflicting_notes": notes[Outcome.CONFLICTING],
    }

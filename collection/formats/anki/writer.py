"""Writes an `.apkg` in the layout that every Anki since 2.1 reads: schema 11, uncompressed media."""

import json
import shutil
import sqlite3
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from collection.formats.anki.calendar import EXPORT_CREATED_S, EXPORT_DAY_ZERO, new_config
from collection.formats.anki.cards import write_card
from collection.formats.anki.database import create_tables, sort_text_and_checksum, tags_column
from collection.formats.anki.decks import write_deck
from collection.formats.anki.note_types import write_note_type
from collection.formats.anki.package import DATABASES
from collection.formats.anki.presets import write_preset
from collection.formats.anki.revlog import write_review
from collection.formats.records import CardRecord, DeckRecord, NoteRecord, PresetRecord, Source
from core.basics.days import DAY_MS, StudyCalendar


class _UniqueIds:
    """Allocates ids for one table. Anki uses timestamps as ids, so equal timestamps must be made distinct."""

    def __init__(self) -> None:
        self._next_free: dict[int, int] = {}

    def allocate(self, wanted: int) -> int:
        """Return the first unused id that is at least `wanted`, and mark it as used."""
        given = self._next_free.get(wanted, wanted)
        while given in self._next_free:
            given = self._next_free[given]
        self._next_free[wanted] = self._next_free[given] = given + 1
        return given


def write_package(
    source: Source, target: IO[bytes], *, calendar: StudyCalendar, now_ms: int, on_media: Callable[[], None]
) -> None:
    """Write `source` to `target` as an Anki package.

    `source.media` is read last, so the notes iterator may still add files to it.
    """
    with TemporaryDirectory() as folder, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        with closing(sqlite3.connect(database := Path(folder, "collection"))) as db, db:
            _CollectionWriter(db, source, calendar, now_ms).write()
        archive.write(database, DATABASES[2])
        for number, media in enumerate(source.media):
            on_media()
            # A default ZipInfo stores the file without compression, since media is already compressed.
            with (
                media.open() as content,
                archive.open(zipfile.ZipInfo(str(number)), "w", force_zip64=media.size > 2**30) as member,
            ):
                shutil.copyfileobj(content, member)
        archive.writestr(
            "media", json.dumps({number: media.name for number, media in enumerate(source.media)})
        )


class _CollectionWriter:
    def __init__(self, db: sqlite3.Connection, source: Source, calendar: StudyCalendar, now_ms: int) -> None:
        self._db, self._source, self._calendar, self._now_ms = db, source, calendar, now_ms
        type_ids, self._note_ids, self._review_ids = _UniqueIds(), _UniqueIds(), _UniqueIds()
        self._type_ids = [type_ids.allocate(each.source_id or 1) for each in source.note_types]
        self._deck_ids = {
            deck.name: 1 if deck.name.lower() == "default" else now_ms - number
            for number, deck in enumerate(source.decks)
        }

    def write(self) -> None:
        create_tables(self._db)
        self._insert(
            "col",
            [1, EXPORT_CREATED_S, self._now_ms, self._now_ms, 11, 0, 0, 0, *self._metadata()],
        )
        for note in self._source.notes:
            self._write_note(note)
        for card in self._source.histories:
            self._write_history(card)

    def _metadata(self) -> Iterator[str]:
        source = self._source
        models = [
            write_note_type(*pair, self._deck_ids)
            for pair in zip(source.note_types, self._type_ids, strict=True)
        ]
        decks = [
            write_deck(DeckRecord("Default"), 1, self._now_ms // 1000),
            *(write_deck(d, self._deck_ids[d.name], self._now_ms // 1000) for d in source.decks),
        ]
        presets = [write_preset(preset) for preset in (PresetRecord(1, "Default", {}, []), *source.presets)]
        yield json.dumps(new_config(self._calendar, self._now_ms))
        yield from (
            json.dumps({entry["id"]: entry for entry in entries}) for entries in (models, decks, presets, [])
        )

    def _write_note(self, note: NoteRecord) -> None:
        # Anki refuses a package with an id that is a day or more in the future.
        wanted_id = note.source_id or note.created_ms
        note_id = self._note_ids.allocate(wanted_id if wanted_id < self._now_ms + DAY_MS else self._now_ms)
        derived = sort_text_and_checksum(note.fields, self._source.note_types[note.note_type].sort_field)
        identity = [note_id, note.guid, self._type_ids[note.note_type], note.modified_ms // 1000, -1]
        self._insert("notes", [*identity, tags_column(note.tags), "\x1f".join(note.fields), *derived, 0, ""])
        for card in note.cards:
            row = write_card(card, note_id, self._deck_ids[card.deck], EXPORT_DAY_ZERO)
            self._insert("cards", [*row[:5], -1, *row[5:]])
            self._write_history(card)

    def _write_history(self, card: CardRecord) -> None:
        for row in filter(None, map(write_review, card.reviews)):
            self._insert("revlog", [self._review_ids.allocate(row.id), card.source_id, -1, *row[1:]])

    def _insert(self, table: str, values: list[Any]) -> None:
        self._db.execute(f"insert into {table} values ({', '.join('?' * len(values))})", values)

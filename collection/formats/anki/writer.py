"""Writes an `.apkg` in the layout that every Anki since 2.1 reads: schema 11, uncompressed media."""

import hashlib
import json
import shutil
import sqlite3
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from collection.formats.anki.calendar import EXPORT_CREATED_S, EXPORT_DAY_ZERO
from collection.formats.anki.cards import write_card
from collection.formats.anki.note_types import write_note_type
from collection.formats.anki.package import DATABASES
from collection.formats.anki.presets import write_preset
from collection.formats.anki.revlog import write_review
from collection.formats.records import CardRecord, DeckRecord, NoteRecord, PresetRecord, Source
from core.basics.days import StudyCalendar, to_datetime
from core.text.plain import strip_markup

# A column whose name ends in ":t" holds text. All other columns hold integers.
_TABLES = {
    "col": "id crt mod scm ver dty usn ls conf:t models:t decks:t dconf:t tags:t",
    "notes": "id guid:t mid mod usn tags:t flds:t sfld csum flags data:t",
    "cards": "id nid did ord mod usn type queue due ivl factor reps lapses left odue odid flags data:t",
    "revlog": "id cid usn ease ivl lastIvl factor time type",
    "graves": "usn oid type",
}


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
        for table, columns in _TABLES.items():
            self._db.execute(f"create table {table} ({', '.join(map(_column, columns.split()))})")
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
        offset = to_datetime(self._now_ms).astimezone(self._calendar.zone).utcoffset() or timedelta()
        # Without `schedVer`, Anki would assume the v1 scheduler and read each Good in a learning step as
        # Easy.
        config = {
            "schedVer": 2,
            "sched2021": True,
            "creationOffset": 0,
            "localOffset": -offset // timedelta(minutes=1),
            "rollover": self._calendar.rollover_hour,
        }
        models = [
            write_note_type(*pair, self._deck_ids)
            for pair in zip(source.note_types, self._type_ids, strict=True)
        ]
        decks = [
            self._deck(DeckRecord("Default"), 1),
            *(self._deck(d, self._deck_ids[d.name]) for d in source.decks),
        ]
        presets = [write_preset(preset) for preset in (PresetRecord(1, "Default", {}, []), *source.presets)]
        yield json.dumps(config)
        yield from (
            json.dumps({entry["id"]: entry for entry in entries}) for entries in (models, decks, presets, [])
        )

    def _deck(self, deck: DeckRecord, deck_id: int) -> dict[str, Any]:
        return {
            "id": deck_id,
            "name": deck.name,
            "desc": deck.description,
            "conf": deck.preset_id or 1,
            "newLimit": deck.new_per_day,
            "reviewLimit": deck.reviews_per_day,
            "desiredRetention": deck.desired_retention and round(deck.desired_retention * 100),
            "srswebMode": deck.mode,
            "mod": self._now_ms // 1000,
            "usn": -1,
            "dyn": 0,
            "collapsed": False,
            **{f"{what}Today": [0, 0] for what in ("lrn", "rev", "new", "time")},
        }

    def _write_note(self, note: NoteRecord) -> None:
        note_id = self._note_ids.allocate(min(note.created_ms, self._now_ms))
        sort_field = self._source.note_types[note.note_type].sort_field
        checksum = hashlib.sha1(strip_markup(note.fields[0]).encode(), usedforsecurity=False).hexdigest()[:8]
        tags = f" {' '.join(note.tags)} " if note.tags else ""
        identity = [note_id, note.guid, self._type_ids[note.note_type], note.modified_ms // 1000, -1]
        content = [tags, "\x1f".join(note.fields), strip_markup(note.fields[sort_field]), int(checksum, 16)]
        self._insert("notes", [*identity, *content, 0, ""])
        for card in note.cards:
            row = write_card(card, note_id, self._deck_ids[card.deck], EXPORT_DAY_ZERO)
            self._insert("cards", [*row[:5], -1, *row[5:]])
            self._write_history(card)

    def _write_history(self, card: CardRecord) -> None:
        for row in filter(None, map(write_review, card.reviews)):
            self._insert("revlog", [self._review_ids.allocate(row.id), card.source_id, -1, *row[1:]])

    def _insert(self, table: str, values: list[Any]) -> None:
        self._db.execute(f"insert into {table} values ({', '.join('?' * len(values))})", values)


def _column(spec: str) -> str:
    name, _, is_text = spec.partition(":")
    return f'"{name}" {"text" if is_text else "integer"} {"primary key" if name == "id" else "not null"}'

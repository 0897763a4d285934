"""Reads the collection file of a full upload, and writes that of a full download."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from collection.formats import limits as file_limits
from collection.formats.anki.cards import CardRow
from collection.formats.anki.database import (
    as_integers,
    checked_tables,
    create_tables,
    open_database,
    sort_text_and_checksum,
)
from collection.formats.anki.metadata import Json, read_metadata
from collection.formats.read_errors import as_bad_file
from collection.formats.records import BadFile
from integrations.sync.wire import limits
from integrations.sync.wire.kinds import METADATA_KINDS, SETTINGS_ID, Kind
from integrations.sync.wire.metadata import checked, checked_settings, tag_id
from integrations.sync.wire.rows import NoteRow, card_to_wire, integer

DAMAGED = "The collection is damaged. Run Check Database in Anki, and then sync again."
LOG_COLUMNS = ("id", "cid", "usn", "ease", "ivl", "lastIvl", "factor", "time", "type")
LogRows = NDArray[np.int64]  # Each row has the `LOG_COLUMNS`.
_INDEXES = {
    "ix_notes_usn": "notes (usn)",
    "ix_cards_usn": "cards (usn)",
    "ix_revlog_usn": "revlog (usn)",
    "ix_cards_nid": "cards (nid)",
    "ix_revlog_cid": "revlog (cid)",
    "ix_notes_csum": "notes (csum)",
    "ix_cards_sched": "cards (did, queue, due)",
}


@dataclass(frozen=True)
class Header:
    usn: int
    modified_ms: int
    schema_ms: int
    created_s: int


def as_log_rows(rows: Sequence[Sequence[int]]) -> LogRows:
    return np.array(rows, np.int64).reshape(-1, len(LOG_COLUMNS))


@contextmanager
def open_upload(path: Path) -> Iterator["Upload"]:
    with open_database(path) as db:
        with as_bad_file(DAMAGED):
            upload = Upload(db)
        yield upload


class Upload:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._tables = db, checked_tables(db)
        if db.execute("pragma quick_check(1)").fetchone()[0] != "ok":
            raise BadFile(DAMAGED)
        self.header = Header(
            *db.execute(f"select {as_integers('usn', 'mod', 'scm', 'crt')} from col").fetchone()
        )
        integer(self.header.usn, range(2**30))
        metadata = read_metadata(db, self._tables)
        self._settings = checked_settings(metadata.config, self.header.created_s)
        lists = (metadata.note_types, metadata.presets, metadata.decks)
        file_limits.check_count(
            "decks, presets and note types", sum(map(len, lists)), limits.METADATA_OBJECTS
        )
        for deck in metadata.decks:
            if deck.get("desiredRetention"):  # In JSON, Anki takes only a whole percentage.
                deck["desiredRetention"] = round(deck["desiredRetention"])
        self._metadata = {
            kind: [checked(kind, each) for each in objects]
            for kind, objects in zip(METADATA_KINDS, lists, strict=True)
        }

    def objects(self) -> Iterator[tuple[Kind, int, Any]]:
        """Yield the kind, id and value of everything but the log."""
        with as_bad_file(DAMAGED):
            yield Kind.SETTINGS, SETTINGS_ID, self._settings
            for kind, objects in self._metadata.items():
                yield from ((kind, each["id"], each) for each in objects)
            yield from ((Kind.TAG, pk, tag) for pk, tag in {tag_id(t): t for t in self._tags()}.items())
            note = [as_integers("id"), _text("guid"), as_integers("mid", "mod"), _text("tags"), _text("flds")]
            card = [as_integers(*CardRow._fields[:-1]), _text("data")]
            for kind, table, columns in ((Kind.NOTE, "notes", note), (Kind.CARD, "cards", card)):
                rows = self._db.execute(f"select {', '.join(columns)} from {table} order by id")
                yield from ((kind, row[0], row) for row in rows)

    def log(self) -> LogRows:
        with as_bad_file(DAMAGED):
            rows = self._db.execute(f"select {as_integers(*LOG_COLUMNS)} from revlog")
            return np.fromiter(rows, np.dtype((np.int64, len(LOG_COLUMNS))))

    def _tags(self) -> Iterable[str]:
        if "tags" in self._tables:
            return [tag for (tag,) in self._db.execute(f"select {_text('tag')} from tags")]
        return dict(json.loads(self._db.execute("select tags from col").fetchone()[0] or "{}"))


def _text(column: str) -> str:
    return f"coalesce(cast({column} as text), '')"


@dataclass(frozen=True)
class Download:
    header: Header
    settings: Json
    metadata: Mapping[Kind, Sequence[Json]]
    tags: Sequence[str]
    notes: Iterable[NoteRow]
    cards: Iterable[Sequence[Any]]
    log: Iterable[LogRows]

    def write(self, path: Path) -> None:
        """Write a file of schema 11, which the device upgrades. Every `usn` is 0, so nothing is sent back."""
        header = self.header
        note_types, presets, decks = (
            {each["id"]: each | {"usn": 0} for each in self.metadata[kind]} for kind in METADATA_KINDS
        )
        texts = map(json.dumps, (self.settings, note_types, decks, presets, dict.fromkeys(self.tags, 0)))
        numbers = (
            header.created_s,
            header.modified_ms,
            header.schema_ms,
            11,
            0,
            header.usn,
            header.modified_ms,
        )
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript("pragma synchronous = off; pragma journal_mode = off")
            create_tables(db)
            _insert(db, "col", 13, [(1, *numbers, *texts)])
            _insert(db, "notes", 11, (_note_columns(note, note_types) for note in self.notes))
            _insert(db, "cards", 18, (card_to_wire(card, 0) for card in self.cards))
            for rows in self.log:
                _insert(db, "revlog", len(LOG_COLUMNS), rows.tolist())
            for name, columns in _INDEXES.items():
                db.execute(f"create index {name} on {columns}")


def _note_columns(note: NoteRow, note_types: Mapping[int, Json]) -> tuple[Any, ...]:
    sort_field = max(0, int(note_types.get(note.mid, {}).get("sortf") or 0))
    return *note[:4], 0, note.tags, note.flds, *sort_text_and_checksum(note.fields, sort_field), 0, ""


def _insert(db: sqlite3.Connection, table: str, columns: int, rows: Iterable[Sequence[Any]]) -> None:
    db.executemany(f"insert into {table} values ({', '.join('?' * columns)})", rows)

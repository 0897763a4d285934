"""Opens the SQLite database of an Anki collection for reading, and creates one of schema 11."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from collection.formats.records import BadFile
from core.text.plain import strip_markup

NEWEST_SCHEMA = 18
# A column whose name ends in ":t" holds text. All other columns hold integers.
_TABLES = {
    "col": "id crt mod scm ver dty usn ls conf:t models:t decks:t dconf:t tags:t",
    "notes": "id guid:t mid mod usn tags:t flds:t sfld csum flags data:t",
    "cards": "id nid did ord mod usn type queue due ivl factor reps lapses left odue odid flags data:t",
    "revlog": "id cid usn ease ivl lastIvl factor time type",
    "graves": "usn oid type",
}


@contextmanager
def open_database(scratch_copy: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(scratch_copy)) as db:
        db.text_factory = lambda raw: raw.decode(errors="replace")
        # Anki declares its name columns with this custom collation, and SQLite cannot read those tables
        # without it.
        db.create_collation(
            "unicase", lambda a, b: (a.casefold() > b.casefold()) - (a.casefold() < b.casefold())
        )
        yield db


def checked_tables(db: sqlite3.Connection) -> set[str]:
    """Return the names of the tables. Raise `BadFile` unless this is a collection that srsweb can read."""
    db.executescript("pragma trusted_schema = off; pragma synchronous = off; pragma journal_mode = off")
    kinds = dict(db.execute("select name, type from sqlite_master where type in ('table', 'view')"))
    if not {"col", "notes", "cards", "revlog"} <= kinds.keys() or "view" in kinds.values():
        raise BadFile("This is a SQLite database, but not an Anki collection.")
    if not 11 <= (schema := db.execute("select ver from col").fetchone()[0]) <= NEWEST_SCHEMA:
        raise BadFile(
            "This collection is from a version of Anki that srsweb cannot read. "
            f"It has schema {schema}, and srsweb reads 11 to {NEWEST_SCHEMA}."
        )
    return set(kinds)


def as_integers(*columns: str) -> str:
    """Return SQL that selects the columns as integers.

    SQLite allows any type in any column, and some Anki clients have stored fractions and text in integer
    columns.
    """
    return ", ".join(f'coalesce(cast("{column}" as integer), 0)' for column in columns)


def create_tables(db: sqlite3.Connection) -> None:
    for table, columns in _TABLES.items():
        db.execute(f"create table {table} ({', '.join(map(_column, columns.split()))})")


def _column(spec: str) -> str:
    name, _, is_text = spec.partition(":")
    return f'"{name}" {"text" if is_text else "integer"} {"primary key" if name == "id" else "not null"}'


def sort_text_and_checksum(fields: Sequence[str], sort_field: int) -> tuple[str, int]:
    """Return a note's `sfld` and `csum`, by which Anki sorts notes and finds duplicates."""
    checksum = hashlib.sha1(strip_markup(fields[0]).encode(), usedforsecurity=False).hexdigest()[:8]
    return strip_markup(fields[min(sort_field, len(fields) - 1)]), int(checksum, 16)


def tags_column(tags: Sequence[str]) -> str:
    return f" {' '.join(tags)} " if tags else ""

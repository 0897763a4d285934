"""Reads an Anki collection database as a stream of records."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from collection.formats import limits
from collection.formats.anki import values
from collection.formats.anki.calendar import day_zero, read_calendar
from collection.formats.anki.cards import CardRow, read_card
from collection.formats.anki.database import as_integers, checked_tables, open_database
from collection.formats.anki.decks import read_deck
from collection.formats.anki.metadata import read_metadata
from collection.formats.anki.note_types import read_note_type
from collection.formats.anki.presets import read_preset
from collection.formats.anki.revlog import read_history
from collection.formats.read_errors import as_bad_file
from collection.formats.records import CardRecord, DeckRecord, NoteRecord, ReviewRecord, Source
from collection.formats.warnings import Warnings
from core.basics.days import StudyCalendar
from core.text.plain import plain_line

_BATCH = 500
_NOTE_COLUMNS = as_integers("id", "mid", "mod") + ", guid, tags, cast(flds as text)"
_CARD_COLUMNS = as_integers(*CardRow._fields[:-1]) + ", coalesce(cast(data as text), '')"
_REVLOG_COLUMNS = as_integers("cid", "id", "ease", "ivl", "lastIvl", "factor", "time", "type")


@contextmanager
def open_collection(scratch_copy: Path, calendar: StudyCalendar) -> Iterator[Source]:
    """Open a collection database and yield its contents.

    `scratch_copy` must be a disposable copy, because missing indexes are added to it.
    """
    with open_database(scratch_copy) as db:
        with as_bad_file():
            source = _Reader(db, calendar).source()
        yield source


class _Reader:
    def __init__(self, db: sqlite3.Connection, calendar: StudyCalendar) -> None:
        self._db, self._calendar, self._warnings = db, calendar, Warnings()
        self._metadata = metadata = read_metadata(db, self._checked_tables())
        self._three_button = metadata.config.get("schedVer", 1) == 1
        self._day_zero = day_zero(metadata.created_s, metadata.config, calendar.zone)
        self._deck_names = {
            d["id"]: values.text(d.get("name")) or "Unnamed" for d in metadata.decks if not d.get("dyn")
        }
        note_types = (read_note_type(model, self._deck_names) for model in metadata.note_types)
        self._note_types = [each for each in note_types if each.fields and each.templates]
        self._type_index = {each.source_id: index for index, each in enumerate(self._note_types)}
        self._guids: set[str] = set()
        self._cards_read: set[int] = set()

    def _checked_tables(self) -> set[str]:
        db, tables = self._db, checked_tables(self._db)
        longest = db.execute("select max(length(cast(flds as blob))) from notes").fetchone()[0]
        limits.check_size("One note", longest or 0, limits.NOTE_BYTES)
        db.execute("create index if not exists ix_cards_nid on cards (nid)")
        # With every column in the index, a card's rows are read together instead of from all over the log.
        db.execute(
            "create index if not exists revlog_by_card "
            "on revlog (cid, id, ease, ivl, lastIvl, factor, time, type)"
        )
        return tables

    def source(self) -> Source:
        counts = {
            table: self._db.execute(f"select count(*) from {table}").fetchone()[0]
            for table in ("notes", "cards", "revlog")
        }
        return Source(
            note_types=self._note_types,
            presets=[read_preset(preset, self._warnings) for preset in self._metadata.presets],
            decks=list(self._decks()),
            notes=self._notes(),
            histories=self._histories(),
            row_count=sum(counts.values()),
            has_history=counts["revlog"] > 0,
            warnings=self._warnings,
            calendar=read_calendar(self._metadata, self._calendar),
        )

    def _decks(self) -> Iterator[DeckRecord]:
        used = {
            deck_id for row in self._db.execute("select distinct did, odid from cards") for deck_id in row
        }
        for deck in self._metadata.decks:
            if deck.get("dyn"):
                self._warnings.count(
                    "Filtered decks left out (their cards go back to their original decks)",
                    values.text(deck.get("name")),
                )
            # Deck 1 is the Default deck. Every file has it, so it is imported only if it has cards.
            elif deck["id"] != 1 or 1 in used:
                yield read_deck(deck)

    def _notes(self) -> Iterator[NoteRecord]:
        with as_bad_file():
            rows = self._db.execute(f"select {_NOTE_COLUMNS} from notes order by id")
            while batch := rows.fetchmany(_BATCH):
                known = [row for row in batch if row[1] in self._type_index]
                if len(known) < len(batch):
                    self._warnings.count(
                        "Notes left out because their note type is missing", times=len(batch) - len(known)
                    )
                cards = self._cards_by_note([row[0] for row in known])
                yield from (self._note(row, cards[row[0]]) for row in known)

    def _note(self, row: Sequence[Any], cards: list[CardRecord]) -> NoteRecord:
        note_id, type_id, modified_s, guid, tags, joined = row
        index, fields = self._type_index[type_id], values.text(joined).split("\x1f")
        field_count = len(self._note_types[index].fields)
        if any(fields[field_count:]):
            self._warnings.count(
                "Notes with too many fields (the extra text goes into the last field)", plain_line(fields[0])
            )
            fields[field_count - 1] = "; ".join(filter(None, fields[field_count - 1 :]))
        guid = values.text(guid)[:200]
        if not guid or guid in self._guids:
            guid = f"{guid}#{note_id}"
        self._guids.add(guid)
        return NoteRecord(
            guid=guid,
            note_type=index,
            fields=fields[:field_count] + [""] * (field_count - len(fields)),
            tags=values.text(tags).split(),
            cards=cards,
            source_id=note_id,
            created_ms=values.clamped_int(note_id, values.LAST_MS),
            modified_ms=values.clamped_int(modified_s * 1000, values.LAST_MS),
        )

    def _cards_by_note(self, note_ids: list[int]) -> dict[int, list[CardRecord]]:
        order = "cast(ord as integer), reps desc, id"
        query = f"select {_CARD_COLUMNS} from cards where nid in ({_sql_list(note_ids)}) order by {order}"
        rows = [CardRow(*row) for row in self._db.execute(query)]
        reviews = self._reviews_by_card([row.id for row in rows])
        by_note: dict[int, list[CardRecord]] = defaultdict(list)
        for row in rows:
            card, siblings = (
                read_card(row, self._deck_names, self._day_zero, self._calendar),
                by_note[row.nid],
            )
            if row.id not in self._cards_read and not (siblings and siblings[-1].ord == card.ord):
                card.reviews = reviews.get(row.id, [])
                siblings.append(card)
                self._cards_read.add(row.id)
        return by_note

    def _histories(self) -> Iterator[CardRecord]:
        """Yield the review histories of cards that were not read with a note, such as deleted cards."""
        with as_bad_file():
            if skipped := self._db.execute("select count(*) from cards").fetchone()[0] - len(
                self._cards_read
            ):
                self._warnings.count(
                    "Cards left out because they have no note or appear twice (their answers are kept)",
                    times=skipped,
                )
            logged = self._db.execute(
                "select distinct cast(cid as integer) from revlog where cid is not null"
            )
            card_ids = [card_id for (card_id,) in logged if card_id not in self._cards_read]
            for start in range(0, len(card_ids), _BATCH):
                for card_id, reviews in self._reviews_by_card(card_ids[start : start + _BATCH]).items():
                    self._warnings.count(
                        "Past answers to deleted cards, kept only for your statistics", times=len(reviews)
                    )
                    yield CardRecord(card_id, reviews)

    def _reviews_by_card(self, card_ids: list[int]) -> dict[int, list[ReviewRecord]]:
        rows: dict[int, dict[int, Sequence[int]]] = defaultdict(dict)
        query = f"select {_REVLOG_COLUMNS} from revlog where cid in ({_sql_list(card_ids)}) order by cid, id"
        for row in self._db.execute(query):
            rows[row[0]][row[1]] = row[1:]
        histories = {
            card_id: read_history(
                card_rows.values(), three_button=self._three_button, warnings=self._warnings
            )
            for card_id, card_rows in rows.items()
        }
        return {card_id: history for card_id, history in histories.items() if history}


def _sql_list(ids: list[int]) -> str:
    return ", ".join(map(str, ids))

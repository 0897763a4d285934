"""Finds the learner's note for each row of a table, and gives the row that note's guid."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from collection.formats.options import IfMatch, MatchScope
from collection.formats.records import NoteRecord
from collection.formats.warnings import Warnings
from collection.importing.note_plans import TABLE, NumberedGuids, unused_guid
from collection.importing.table_types import ChosenType
from core.basics.batches import batches
from core.collection_rules.decks import clean_deck_name
from core.collection_rules.merging import field_digest
from core.collection_rules.notes import first_field_hash, new_guid, searchable
from core.models import Card, Import, Note, NoteType
from core.text.plain import fold

_ROWS_PER_QUERY = 500


class TableRow(NamedTuple):
    line: int
    text: str
    record: NoteRecord
    target: ChosenType
    has_named_type: bool  # The user or the file named the note type. Otherwise it was fitted to the columns.
    # A sheet also matches notes in the workbook's own deck, where they are if it once had only one sheet.
    other_deck: str = ""


class _Candidate(NamedTuple):
    note_id: int
    note_type_id: int
    deck: str


class RowMatcher:
    """Matches rows by guid, or else by their first field. Each note is matched to at most one row."""

    def __init__(self, entry: Import, if_match: str, scope: str, warnings: Warnings) -> None:
        self._entry, self._scope, self._warnings = entry, scope, warnings
        self._types = NoteType.objects.owned_by(entry.owner).in_bulk()
        self._taken: set[int] = set()
        self._by_first_field: dict[int, list[_Candidate]] = defaultdict(list)
        self._decks_of: dict[int, list[str]] = defaultdict(list)
        cards = Card.objects.owned_by(entry.owner).live().order_by("note")
        if if_match == IfMatch.BOTH:
            # Rows then match only the notes that an interrupted attempt of this import added.
            cards = cards.filter(note__imported_by=entry)
        hashes = ("note__first_field_hash", f"note__last_imported__{TABLE}__first_field")
        for note_id, type_id, deck, now, imported in cards.values_list(
            "note", "note__note_type", "deck__name", *hashes
        ):
            self._decks_of[note_id].append(deck)
            for each in {now, int(imported or now)}:
                self._by_first_field[each].append(_Candidate(note_id, type_id, deck))

    def match(self, rows: Sequence[TableRow]) -> None:
        guids = NumberedGuids(self._entry.owner)
        without_guid = [row for row in rows if not row.record.guid]
        for batch in batches([row for row in rows if row.record.guid], _ROWS_PER_QUERY):
            stored = guids.notes_with([row.record.guid for row in batch])
            for row in batch:
                self._match_by_guid(row, stored[row.record.guid])
        # Unchanged rows come first, so that a new row with the same first field cannot take their note.
        for only_unchanged in (True, False):
            for batch in batches([row for row in without_guid if not row.record.guid], _ROWS_PER_QUERY):
                self._match_by_first_field(batch, only_unchanged)
        for row in without_guid:
            if not row.record.guid:
                row.record.guid = new_guid()
                self._mention_other_decks(row)

    def _match_by_guid(self, row: TableRow, same_guid: list[Note]) -> None:
        if note := next((note for note in same_guid if self._is_same_note(note, row)), None):
            self._take(note, row)
        elif same_guid:
            cause = (
                "Rows that have the same id as one of your notes but another note type, "
                "so they are kept apart"
            )
            self._warnings.count(cause, row.record.guid)
            row.record.guid = unused_guid(row.record.guid, same_guid)

    def _is_same_note(self, note: Note, row: TableRow) -> bool:
        own, wanted = self._types[note.note_type_id], row.target.note_type
        if own.pk == wanted.pk or (own.name, own.field_names) == (wanted.name, wanted.field_names):
            return True
        if row.has_named_type:
            return fold(own.name) == fold(wanted.name)
        # The file does not say which note type it means, so the first field or the deck must agree instead.
        return any(each.note_id == note.pk for each in self._candidates(row)) or any(
            self._is_in_target_deck(deck, row) for deck in self._decks_of[note.pk]
        )

    def _match_by_first_field(self, rows: list[TableRow], only_unchanged: bool) -> None:
        choices = [
            [each.note_id for each in self._candidates(row) if self._is_in_scope(each.deck, row)]
            for row in rows
        ]
        notes = Note.objects.only("guid", "fields", "last_imported").in_bulk(
            {pk for ids in choices for pk in ids}
        )
        for row, ids in zip(rows, choices, strict=True):
            free = (notes[pk] for pk in ids if pk not in self._taken and pk in notes)
            if note := next((each for each in free if not only_unchanged or _is_unchanged(each, row)), None):
                self._take(note, row)

    def _candidates(self, row: TableRow) -> list[_Candidate]:
        """Return the notes with the row's first field and a fitting type, those of the row's type first."""
        if not self._by_first_field:
            return []
        wanted = row.target.note_type
        fitting = [
            each
            for each in self._by_first_field.get(first_field_hash(searchable(row.record.fields[0])), ())
            if (own := self._types[each.note_type_id]).kind == wanted.kind
            and (not row.has_named_type or fold(own.name) == fold(wanted.name))
        ]
        return sorted(fitting, key=lambda each: each.note_type_id != wanted.pk)

    def _is_in_scope(self, deck: str, row: TableRow) -> bool:
        return self._scope == MatchScope.COLLECTION or self._is_in_target_deck(deck, row)

    def _is_in_target_deck(self, deck: str, row: TableRow) -> bool:
        if row.other_deck and fold(deck) == fold(clean_deck_name(row.other_deck)):
            return True
        return fold(f"{deck}::").startswith(fold(f"{clean_deck_name(row.record.deck)}::"))

    def _take(self, note: Note, row: TableRow) -> None:
        self._taken.add(note.pk)
        row.record.guid = note.guid

    def _mention_other_decks(self, row: TableRow) -> None:
        if other := next(
            (each for each in self._candidates(row) if not self._is_in_scope(each.deck, row)), None
        ):
            cause = "Rows that count as new, although a note in another deck has the same first field"
            self._warnings.count(cause, f"{searchable(row.record.fields[0])[:30]} in {other.deck}")


def _is_unchanged(note: Note, row: TableRow) -> bool:
    """Return whether each of the row's cells is in the note, or was when the note was last imported."""
    imported = (note.last_imported or {}).get(TABLE, {}).get("digests", {})
    known = {"", *imported.values(), *map(field_digest, note.fields)}
    return known.issuperset(map(field_digest, row.record.fields))

"""Converts a table's rows to note records, and matches each record to an existing note if there is one."""

from collections import defaultdict
from dataclasses import dataclass, fields

from collection.editing.stock import available_note_types, find_note_type
from collection.formats.options import IfMatch, ImportOptions
from collection.formats.records import BadFile, NoteRecord, NoteTypeRecord, Source
from collection.formats.tables.notes import DECK, FIELD, GUID, NOTE_TYPE, TAGS, NoteTable, read_note_table
from collection.formats.tables.table import Row, Table, describe
from collection.importing.context import columns_of
from collection.importing.table_types import ChosenType, choose_type, has_cloze
from core.basics.batches import batches
from core.collection_rules.notes import first_field_hash, new_guid, searchable
from core.models import Card, Import, Note, User
from core.text.plain import fold

_IF_MATCHES = {"keep current": IfMatch.KEEP, "keep both": IfMatch.BOTH}
_TYPE_COLUMNS = tuple(field.name for field in fields(NoteTypeRecord))


@dataclass
class NotePlan:
    """Describes how a table will be imported. The preview shows this plan, and the import follows it."""

    table: NoteTable
    targets: list[ChosenType]
    target_of: dict[int, int]  # This maps each row's line number to an index in `targets`.
    deck: str
    if_match: str


def plan_notes(user: User, table: Table, options: ImportOptions, file_name: str) -> NotePlan:
    available = available_note_types(user)
    chosen = find_note_type(user, options.note_type) if options.note_type else None
    notes = read_note_table(table, options, chosen.field_names if chosen else [])
    if not any(role.startswith(FIELD) for role in notes.roles):
        raise BadFile("No column is left for the notes’ text. Check the separator and the columns’ roles.")
    groups: dict[tuple[str, bool], list[Row]] = defaultdict(list)
    for row in notes.rows:
        name = options.note_type or notes.cell(row, NOTE_TYPE) or table.directives.get("notetype", "")
        groups[name, not name and has_cloze(notes, row)].append(row)
    targets = [choose_type(notes, rows, available, name) for (name, _), rows in groups.items()]
    for (name, _), target in zip(groups, targets, strict=True):
        if name and target.is_generated:
            table.warnings.count("Note types that you do not have, made with a plain template", name)
        for column in target.unmapped_columns:
            cause = f"Columns left out because {target.note_type} has no field for them"
            table.warnings.count(cause, notes.names[column] or f"column {column + 1}")
    return NotePlan(
        notes,
        targets,
        {row.line: index for index, rows in enumerate(groups.values()) for row in rows},
        deck=options.deck or table.directives.get("deck") or file_name.rpartition(".")[0] or file_name,
        if_match=options.if_match
        or _IF_MATCHES.get(table.directives.get("if matches", "").lower(), IfMatch.UPDATE),
    )


def notes_source(entry: Import, table: Table, options: ImportOptions, now_ms: int) -> Source:
    plan, warnings = plan_notes(entry.owner, table, options, entry.file_name), table.warnings
    notes, records, seen = plan.table, [], set()
    for row in notes.rows:
        index = plan.target_of[row.line]
        values = [""] * len(plan.targets[index].note_type.fields)
        for column, field in plan.targets[index].field_of.items():
            values[field] = notes.markup(row.cells[column])
        guid = notes.cell(row, GUID)[:200]
        if not values[0].strip():
            warnings.count("Rows left out because their first field is empty", describe(row))
            continue
        if (guid or (index, values[0])) in seen:
            warnings.count("Rows that begin like an earlier one, added as notes of their own", describe(row))
            guid = guid and f"{guid}#{row.line}"
        seen.add(guid or (index, values[0]))
        tags = f"{table.directives.get('tags', '')} {notes.cell(row, TAGS)}".split()
        deck = notes.cell(row, DECK) or plan.deck
        records.append(
            NoteRecord(guid, index, values, [tag.strip(",") for tag in tags], [], now_ms, now_ms, deck)
        )
    if not records:
        target = plan.targets[0]
        cause = "is empty in every row" if 0 in target.field_of.values() else "has no column"
        raise BadFile(f"The first field, {target.note_type.field_names[0]}, {cause}.")
    by_deck = "deck" in table.directives.get("match scope", "").lower()
    _Matcher(entry, plan, by_deck=by_deck).match(records)
    note_types = [NoteTypeRecord(**columns_of(target.note_type, _TYPE_COLUMNS)) for target in plan.targets]
    return Source(note_types=note_types, notes=records, row_count=len(records), warnings=warnings)


class _Matcher:
    """Matches rows to existing notes by guid, or else by note type and first field.

    Each note is matched to at most one row.
    """

    def __init__(self, entry: Import, plan: NotePlan, *, by_deck: bool) -> None:
        self._entry, self._plan, self._by_deck = entry, plan, by_deck
        self._notes = Note.objects.owned_by(entry.owner).order_by("pk")
        self._taken: set[int] = set()

    def match(self, records: list[NoteRecord]) -> None:
        # Unchanged rows are matched first, so that a new row with the same first field cannot take their
        # note.
        for exactly in (True, False):
            for batch in batches([record for record in records if exactly or not record.guid], 500):
                self._match_batch(batch, exactly)
        for record in records:
            record.guid = record.guid or new_guid()

    def _match_batch(self, records: list[NoteRecord], exactly: bool) -> None:
        by_guid = {
            note.guid: note for note in self._notes.filter(guid__in=[record.guid for record in records])
        }
        hashes = [first_field_hash(searchable(record.fields[0])) for record in records]
        candidates = self._notes.live().filter(first_field_hash__in=hashes)
        if self._plan.if_match == IfMatch.BOTH:
            # When both versions are kept, rows match only the notes that an interrupted attempt of this
            # import added.
            candidates = candidates.filter(imported_by=self._entry)
        alike = defaultdict(list)
        for note in candidates:
            if note.pk not in self._taken:
                alike[note.note_type_id, note.first_field_hash].append(note)
        for record, first_hash in zip(records, hashes, strict=True):
            same_first_field = (
                [] if record.guid else alike[self._plan.targets[record.note_type].note_type.pk, first_hash]
            )
            fitting = (note for note in same_first_field if self._fits(note, record, exactly))
            if found := by_guid.get(record.guid) or next(fitting, None):
                self._assign_match(found, record)

    def _fits(self, note: Note, record: NoteRecord, exactly: bool) -> bool:
        if note.pk in self._taken or (exactly and note.fields != self._merged(note, record)):
            return False
        return (
            not self._by_deck or Card.objects.filter(note=note, deck__folded_name=fold(record.deck)).exists()
        )

    def _merged(self, note: Note, record: NoteRecord) -> list[str]:
        """Return the record's fields, but keep the note's value wherever the table has no column."""
        given = set(self._plan.targets[record.note_type].field_of.values())
        return [
            new if field in given else old
            for field, (old, new) in enumerate(zip(note.fields, record.fields, strict=True))
        ]

    def _assign_match(self, note: Note, record: NoteRecord) -> None:
        self._taken.add(note.pk)
        record.guid = note.guid
        if (
            self._plan.if_match == IfMatch.KEEP
            or note.note_type_id != self._plan.targets[record.note_type].note_type.pk
        ):
            record.keep_existing = True
        else:
            record.fields, record.tags = self._merged(note, record), [*note.tags.split(), *record.tags]
            record.modified_ms = max(record.modified_ms, note.modified_ms)

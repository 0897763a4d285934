"""Converts the rows of a table, or of a workbook's sheets, to note records."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

from collection.editing.stock import available_note_types, find_note_type
from collection.formats.options import IfMatch, ImportOptions
from collection.formats.records import BadFile, NoteRecord, NoteTypeRecord, Source, TableRules
from collection.formats.tables.notes import DECK, FIELD, GUID, NOTE_TYPE, TAGS, NoteTable, read_note_table
from collection.formats.tables.table import Row, Table, describe
from collection.importing.context import columns_of
from collection.importing.table_matching import RowMatcher, TableRow
from collection.importing.table_types import ChosenType, choose_type, has_cloze
from core.models import Import, User
from core.text.plain import fold

_IF_MATCHES = {"keep current": IfMatch.KEEP, "keep both": IfMatch.BOTH}
_TYPE_COLUMNS = tuple(field.name for field in fields(NoteTypeRecord))


@dataclass
class Sheet:
    """One table of notes, with the note types that its rows get."""

    table: Table
    notes: NoteTable
    targets: list[ChosenType]
    rows: list[TableRow]


def with_table_defaults(options: ImportOptions, table: Table, file_name: str) -> ImportOptions:
    """Fill in the deck and what to do with matches, from the file's own lines or its name."""
    if_match = _IF_MATCHES.get(table.directives.get("if matches", "").lower(), IfMatch.UPDATE)
    deck = table.directives.get("deck") or file_name.rpartition(".")[0] or file_name
    return replace(options, deck=options.deck or deck, if_match=options.if_match or if_match)


def read_sheets(user: User, tables: list[Table], options: ImportOptions) -> list[Sheet]:
    """Read each table. Of several sheets, each goes to a subdeck, and one that holds no notes is left out."""
    if len(tables) == 1:
        return [_read_sheet(user, tables[0], options, parent_deck="")]
    sheets, errors = [], []
    for table in tables:
        try:
            in_subdeck = replace(options, deck=f"{options.deck}::{table.sheet}", columns=None)
            sheets.append(_read_sheet(user, table, in_subdeck, parent_deck=options.deck))
        except BadFile as error:
            errors.append(error)
            table.warnings.add(f"The sheet “{table.sheet}” was left out. {error}")
    if not sheets:
        raise errors[0]
    return sheets


def notes_source(entry: Import, sheets: list[Sheet], options: ImportOptions) -> Source:
    warnings, rows = sheets[0].table.warnings, [row for sheet in sheets for row in sheet.rows]
    targets = [target for sheet in sheets for target in sheet.targets]
    index_of = {id(target): index for index, target in enumerate(targets)}
    seen, created_ms = set(), int(entry.created_at.timestamp() * 1000)
    for number, row in enumerate(rows, 1):
        record = row.record
        record.note_type = index_of[id(row.target)]
        record.created_ms = record.modified_ms = created_ms
        if (key := record.guid or (record.note_type, record.fields[0])) in seen:
            warnings.count("Rows that begin like an earlier one, added as notes of their own", row.text)
            record.guid = record.guid and f"{record.guid}#{row.line if len(sheets) == 1 else number}"
        seen.add(key)
    RowMatcher(entry, options.if_match, options.match_scope, warnings).match(rows)
    return Source(
        note_types=[NoteTypeRecord(**columns_of(target.note_type, _TYPE_COLUMNS)) for target in targets],
        notes=[row.record for row in rows],
        table=TableRules(
            [set(target.field_of.values()) for target in targets], options.if_match == IfMatch.KEEP
        ),
        row_count=len(rows),
        warnings=warnings,
    )


def _read_sheet(user: User, table: Table, options: ImportOptions, parent_deck: str) -> Sheet:
    available = available_note_types(user)
    chosen = find_note_type(user, options.note_type) if options.note_type else None
    # The names differ if the note type was chosen by a label such as "Basic (2)".
    if chosen and fold(chosen.name) != fold(options.note_type):
        available, options = [chosen], replace(options, note_type=chosen.name)
    notes = read_note_table(table, options, chosen.field_names if chosen else [])
    if not any(role.startswith(FIELD) for role in notes.roles):
        raise BadFile(
            "No column is left for the notes’ text. Check the separator, and what each column is used for."
        )
    groups: dict[tuple[str, bool], list[Row]] = defaultdict(list)
    for row in notes.rows:
        name = options.note_type or notes.cell(row, NOTE_TYPE) or table.directives.get("notetype", "")
        groups[name, not name and has_cloze(notes, row)].append(row)
    sheet = Sheet(table, notes, [], [])
    for (name, _), rows in groups.items():
        sheet.targets.append(target := choose_type(notes, rows, available, name))
        if name and target.is_generated:
            table.warnings.count("Note types that you did not have, created with a plain design", name)
        for column in target.unmapped_columns:
            cause = f"Columns left out because {target.note_type} has no field for them"
            table.warnings.count(cause, notes.names[column] or f"column {column + 1}")
        for row, record in _records(sheet, rows, target, options.deck):
            sheet.rows.append(TableRow(row.line, describe(row), record, target, bool(name), parent_deck))
    if not sheet.rows:
        target = sheet.targets[0]
        cause = "is empty in every row" if 0 in target.field_of.values() else "has no column"
        raise BadFile(f"The first field, {target.note_type.field_names[0]}, {cause}.")
    sheet.rows.sort(key=lambda row: row.line)
    return sheet


def _records(
    sheet: Sheet, rows: list[Row], target: ChosenType, deck: str
) -> Iterator[tuple[Row, NoteRecord]]:
    notes = sheet.notes
    for row in rows:
        values = [""] * len(target.note_type.fields)
        for column, field in target.field_of.items():
            values[field] = notes.markup(row.cells[column])
        if not values[0].strip():
            sheet.table.warnings.count("Rows left out because their first field is empty", describe(row))
            continue
        tags = [
            tag.strip(",")
            for tag in f"{sheet.table.directives.get('tags', '')} {notes.cell(row, TAGS)}".split()
        ]
        yield (
            row,
            NoteRecord(notes.cell(row, GUID)[:200], 0, values, tags, [], 0, 0, notes.cell(row, DECK) or deck),
        )

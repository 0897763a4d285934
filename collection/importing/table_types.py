"""Chooses or generates the note type for a table's rows, and maps the columns to its fields."""

from dataclasses import dataclass, replace

from collection.editing.stock import CSS, OCCLUSION_SIDE
from collection.formats.tables.notes import FIELD, NoteTable
from collection.formats.tables.table import Row, column_key
from core.models import NoteType
from core.rendering import cloze, occlusion
from core.text.plain import fold
from core.vocabulary import NoteKind

_SYNONYMS = {"question": "front", "term": "front", "answer": "back", "definition": "back"}
_QUESTION_HEADERS = {"front", "question", "term", "q", "frage", "vorderseite", "pregunta", "recto"}
_METADATA_HEADERS = {
    "",
    "id",
    "no",
    "nr",
    "number",
    "index",
    "rank",
    "category",
    "topic",
    "chapter",
    "lesson",
    "level",
    "unit",
}


@dataclass(frozen=True)
class ChosenType:
    note_type: NoteType  # The note type may be unsaved.
    field_of: dict[int, int]  # This maps each column index to a field index.
    unmapped_columns: list[int]  # These columns have content, but the note type has no field for them.
    is_generated: bool = False


def has_cloze(table: NoteTable, row: Row) -> bool:
    return any(cloze.numbers_in(row.cells[column]) for column in _field_columns(table))


def choose_type(table: NoteTable, rows: list[Row], available: list[NoteType], name: str = "") -> ChosenType:
    """Choose the note type for these rows, and map the columns to its fields.

    If `name` is given, the type with that name is used. Otherwise, one or two columns use Basic or Cloze,
    and more columns use a type whose field names match them. A type is generated if none fits.
    """
    columns = _field_columns(table)
    while len(columns) > 1 and not any(row.cells[columns[-1]] for row in rows):
        if table.names[columns[-1]] and not name:
            break
        columns.pop()
    kind = NoteKind.CLOZE if has_cloze(table, rows[0]) else NoteKind.NORMAL
    if not name and len(columns) <= 2:
        name = "Cloze" if kind == NoteKind.CLOZE else "Basic"
        available = [each for each in available if each.kind == kind and len(each.fields) >= len(columns)]
    if named := [each for each in available if name and fold(each.name) == fold(name)]:
        targets = [_map_columns(table, rows, columns, each) for each in named]
        return min(targets, key=lambda target: len(target.unmapped_columns))
    made = _generate_note_type(table, rows, columns, kind, name)
    keys = set(map(column_key, made.field_names))
    alike = (
        each
        for each in available
        if each.kind == made.kind and set(map(column_key, each.field_names)) == keys
    )
    note_type = made if name else next(alike, made)
    return replace(_map_columns(table, rows, columns, note_type), is_generated=note_type is made)


def _field_columns(table: NoteTable) -> list[int]:
    return [column for column, role in enumerate(table.roles) if role.startswith(FIELD)]


def _map_columns(table: NoteTable, rows: list[Row], columns: list[int], note_type: NoteType) -> ChosenType:
    """Map columns to fields: first as the user chose, then by matching names, and then in order."""
    free = dict(enumerate(map(column_key, note_type.field_names)))
    chosen = {column: column_key(table.roles[column].partition(":")[2]) for column in columns}
    by_name = {column: column_key(table.names[column]) for column in columns}
    field_of: dict[int, int] = {}
    for wanted_names in (
        chosen,
        by_name,
        {column: _SYNONYMS.get(key, "") for column, key in by_name.items()},
    ):
        for column, key in wanted_names.items():
            field = next((field for field, name in free.items() if key and name == key), None)
            if field is not None and column not in field_of:
                field_of[column] = field
                del free[field]
    rest = [column for column in columns if column not in field_of]
    field_of |= dict(zip(rest, free, strict=False))
    unmapped_columns = [column for column in rest[len(free) :] if any(row.cells[column] for row in rows)]
    return ChosenType(note_type, field_of, unmapped_columns)


def _question_column_score(table: NoteTable, row: Row, column: int) -> tuple[bool, ...]:
    key = column_key(table.names[column])
    return bool(cloze.numbers_in(row.cells[column])), key in _QUESTION_HEADERS, key not in _METADATA_HEADERS


def _generate_note_type(
    table: NoteTable, rows: list[Row], columns: list[int], kind: NoteKind, name: str
) -> NoteType:
    """Generate a note type that shows one column as the question and all the others as the answer."""
    # Notes are matched by their first field, so that field must not be a label such as a row number.
    if table.has_header:
        first = max(columns, key=lambda column: _question_column_score(table, rows[0], column))
        columns = [first, *(column for column in columns if column != first)]
    fields: list[str] = []
    for number, column in enumerate(columns, 1):
        # These characters are removed because they have a special meaning in templates.
        field = " ".join(table.names[column].translate(dict.fromkeys(b':{}"<>', " ")).split()).lstrip("#/^ ")
        fields.append(field if field and fold(field) not in map(fold, fields) else f"Field {number}")
    question_index = next(
        (i for i, column in enumerate(columns) if cloze.numbers_in(rows[0].cells[column])), 0
    )
    question = (
        '<div dir="auto">{{'
        + ("cloze:" if kind == NoteKind.CLOZE else "")
        + fields[question_index]
        + "}}</div>"
    )
    answer_fields = [field for field in fields if field != fields[question_index]]
    if answer_fields and occlusion.PREFIX in rows[0].cells[columns[question_index]]:
        kind, question = NoteKind.OCCLUSION, OCCLUSION_SIDE % (fields[question_index], answer_fields.pop(0))
    lines = ('{{#%s}}<div dir="auto">{{%s}}</div>{{/%s}}' % ((field,) * 3) for field in answer_fields)
    answer = "\n".join([question, '<hr id="answer">', *lines])
    return NoteType(
        name=name or (", ".join(fields) if table.has_header else f"{len(fields)} fields")[:100],
        kind=kind,
        fields=[{"name": field} for field in fields],
        templates=[{"name": "Card", "question": question, "answer": answer}],
        css=CSS,
        modified_ms=0,
    )

"""Chooses or makes the note type for a table's rows, and says which column fills which field."""

from dataclasses import dataclass, replace

from collection.editing.stock import CSS, OCCLUSION_SIDE
from collection.formats.tables.notes import FIELD, NoteTable
from collection.formats.tables.table import Row, column_key
from core.models import NoteType
from core.rendering import cloze, occlusion
from core.text.plain import fold
from core.vocabulary import NoteKind

_SYNONYMS = {"question": "front", "term": "front", "answer": "back", "definition": "back"}
_ASKING = {"front", "question", "term", "q", "frage", "vorderseite", "pregunta", "recto"}
_LABELS = {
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
class Target:
    note_type: NoteType  # Perhaps unsaved.
    field_of: dict[int, int]  # From column to field.
    unplaced: list[int]  # Columns that hold something, and for which it has no field.
    is_made: bool = False


def has_cloze(table: NoteTable, row: Row) -> bool:
    return any(cloze.numbers_in(row.cells[column]) for column in _field_columns(table))


def choose_target(table: NoteTable, rows: list[Row], available: list[NoteType], name: str = "") -> Target:
    """The type of that name; without one, the simplest that holds every column."""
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
        targets = [_place(table, rows, columns, each) for each in named]
        return min(targets, key=lambda target: len(target.unplaced))
    made = _made_to_fit(table, rows, columns, kind, name)
    keys = set(map(column_key, made.field_names))
    alike = (
        each
        for each in available
        if each.kind == made.kind and set(map(column_key, each.field_names)) == keys
    )
    note_type = made if name else next(alike, made)
    return replace(_place(table, rows, columns, note_type), is_made=note_type is made)


def _field_columns(table: NoteTable) -> list[int]:
    return [column for column, role in enumerate(table.roles) if role.startswith(FIELD)]


def _place(table: NoteTable, rows: list[Row], columns: list[int], note_type: NoteType) -> Target:
    """By the user's choice, then by name, then in order."""
    free = dict(enumerate(map(column_key, note_type.field_names)))
    chosen = {column: column_key(table.roles[column].partition(":")[2]) for column in columns}
    by_name = {column: column_key(table.names[column]) for column in columns}
    field_of: dict[int, int] = {}
    for wishes in (chosen, by_name, {column: _SYNONYMS.get(key, "") for column, key in by_name.items()}):
        for column, key in wishes.items():
            field = next((field for field, name in free.items() if key and name == key), None)
            if field is not None and column not in field_of:
                field_of[column] = field
                del free[field]
    rest = [column for column in columns if column not in field_of]
    field_of |= dict(zip(rest, free, strict=False))
    unplaced = [column for column in rest[len(free) :] if any(row.cells[column] for row in rows)]
    return Target(note_type, field_of, unplaced)


def _fitness_to_ask(table: NoteTable, row: Row, column: int) -> tuple[bool, ...]:
    key = column_key(table.names[column])
    return bool(cloze.numbers_in(row.cells[column])), key in _ASKING, key not in _LABELS


def _made_to_fit(
    table: NoteTable, rows: list[Row], columns: list[int], kind: NoteKind, name: str
) -> NoteType:
    """One column asks, and all the others answer."""
    if table.has_header:  # Notes are matched by their first field, so that must not be a row number.
        first = max(columns, key=lambda column: _fitness_to_ask(table, rows[0], column))
        columns = [first, *(column for column in columns if column != first)]
    fields: list[str] = []
    for number, column in enumerate(columns, 1):
        # These characters mean something in a template.
        field = " ".join(table.names[column].translate(dict.fromkeys(b':{}"<>', " ")).split()).lstrip("#/^ ")
        fields.append(field if field and fold(field) not in map(fold, fields) else f"Field {number}")
    asked = next((i for i, column in enumerate(columns) if cloze.numbers_in(rows[0].cells[column])), 0)
    question = (
        '<div dir="auto">{{' + ("cloze:" if kind == NoteKind.CLOZE else "") + fields[asked] + "}}</div>"
    )
    told = [field for field in fields if field != fields[asked]]
    if told and occlusion.PREFIX in rows[0].cells[columns[asked]]:
        kind, question = NoteKind.OCCLUSION, OCCLUSION_SIDE % (fields[asked], told.pop(0))
    lines = ('{{#%s}}<div dir="auto">{{%s}}</div>{{/%s}}' % ((field,) * 3) for field in told)
    answer = "\n".join([question, '<hr id="answer">', *lines])
    return NoteType(
        name=name or (", ".join(fields) if table.has_header else f"{len(fields)} fields")[:100],
        kind=kind,
        fields=[{"name": field} for field in fields],
        templates=[{"name": "Card", "question": question, "answer": answer}],
        css=CSS,
        modified_ms=0,
    )

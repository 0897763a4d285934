"""Writes notes and review logs as delimited text."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO

from collection.formats.records import NoteRecord, Source
from collection.formats.tables.notes import HTML_SUFFIX
from collection.formats.tables.review_log import FSRS_COLUMNS


def spreadsheet_safe(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would run as a formula.

    Text that starts with an apostrophe gets one too, because srsweb's importer removes the prefix again.
    """
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("'") else text


def write_anki_text(source: Source, file: TextIO) -> None:
    """Write notes in Anki's text format, which both Anki and srsweb import without changes.

    Every cell is quoted, because an unquoted # at the start of a line would begin a comment.
    """
    columns = {"guid": 1, "notetype": 2, "deck": 3, "tags": 4 + _max_field_count(source)}
    file.write(
        "#separator:tab\n#html:true\n" + "".join(f"#{name} column:{n}\n" for name, n in columns.items())
    )
    csv.writer(file, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(_note_rows(source))


def write_notes_csv(source: Source, file: TextIO) -> None:
    file.write("\ufeff")  # Excel needs this byte order mark to read the file as UTF-8.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    fields = (f"Field {number + 1}{HTML_SUFFIX}" for number in range(_max_field_count(source)))
    writer.writerow(["guid", "note type", "deck", *fields, "tags"])
    writer.writerows(map(spreadsheet_safe, row) for row in _note_rows(source))


def write_review_log(rows: Iterable[Iterable[int | None]], file: TextIO) -> None:
    """Write rows with the columns `FSRS_COLUMNS` as CSV.

    All cells are numbers, so no formula needs escaping.
    """
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(FSRS_COLUMNS)
    writer.writerows(rows)


def _max_field_count(source: Source) -> int:
    return max((len(note_type.fields) for note_type in source.note_types), default=2)


def _note_rows(source: Source) -> Iterator[list[str]]:
    width = _max_field_count(source)

    def row(note: NoteRecord) -> list[str]:
        type_name, padding = source.note_types[note.note_type].name, [""] * (width - len(note.fields))
        return [note.guid, type_name, note.cards[0].deck, *note.fields, *padding, " ".join(note.tags)]

    return map(row, source.notes)

"""One sheet of an Excel workbook, as the text that its cells show."""

import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from collection.formats import limits
from collection.formats.damage import DAMAGED, reading
from collection.formats.records import BadFile
from collection.formats.tables.table import Row, Table, row_of
from collection.formats.warnings import Warnings

WORKBOOK = "xl/workbook.xml"


def read_xlsx_table(path: Path, archive: zipfile.ZipFile, sheet_name: str) -> Table:
    limits.check_size(
        "The unpacked workbook", sum(e.file_size for e in archive.filelist), limits.WORKBOOK_BYTES
    )
    warnings = Warnings()
    try:
        with reading():
            names, rows = _read_sheet(path, sheet_name)
    except (ParseError, OSError) as error:
        raise BadFile(DAMAGED) from error
    for other in names:
        if other != (sheet_name or names[0]):
            warnings.count("Other sheets, not read", other)
    return Table(lambda: iter(rows), warnings, sheets=names)


def _read_sheet(path: Path, sheet_name: str) -> tuple[list[str], list[Row]]:
    """The names of the sheets that hold anything, and the rows of the named one or the first."""
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    with (
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True)) as computed,
        closing(load_workbook(file, read_only=True)) as typed,
    ):
        names = [sheet.title for sheet in typed.worksheets if any(row.cells for row in _rows(sheet, sheet))]
        if not names:
            raise BadFile("The file is empty.")
        if (name := sheet_name or names[0]) not in names:
            raise BadFile(f"There is no sheet “{name}”. There are: {', '.join(names)}.")
        return names, list(_rows(computed[name], typed[name]))


def _rows(computed: Any, typed: Any) -> Iterator[Row]:
    for sheet in (computed, typed):
        sheet.reset_dimensions()  # Some programs state a wrong size, and the rest would be cut off.
    for number, (results, entries) in enumerate(zip(computed.rows, typed.rows, strict=True), 1):
        limits.check_count("rows", number, limits.TABLE_ROWS)
        # A formula that no spreadsheet has computed yet has no result.
        row = row_of(
            number, [_shown(a if a.value is not None else b) for a, b in zip(results, entries, strict=True)]
        )
        limits.check_count(f"columns in row {number}", len(row.cells), limits.TABLE_COLUMNS)
        yield row


def _shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case int(value) | float(value) if cell.number_format.endswith("%"):
            return f"{value * 100:.13g}%"
        case int(value) if set(cell.number_format) == {"0"}:
            return str(value).zfill(len(cell.number_format))
        case float(value):
            return f"{value:.15g}"
        case datetime() as value if value.time() == time():
            return value.date().isoformat()
        case time() as value if not value.second:
            return f"{value.hour}:{value.minute:02}"
        case value:
            return str(value)

"""One sheet of an Excel workbook, as the text that its cells show."""

import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from collection.formats import limits
from collection.formats.damage import DAMAGED, reading
from collection.formats.records import BadFile
from collection.formats.tables.cells import shown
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
    """The names of the sheets that hold anything, and the rows of the named or the first visible one."""
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    with (
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True, rich_text=True)) as computed,
        closing(load_workbook(file, read_only=True)) as typed,
    ):
        sheets = sorted(typed.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
        names = [sheet.title for sheet in sheets if any(row.cells for row in _rows(sheet, sheet))]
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
            number, [shown(a if a.value is not None else b) for a, b in zip(results, entries, strict=True)]
        )
        limits.check_count(f"columns in row {number}", len(row.cells), limits.TABLE_COLUMNS)
        yield row

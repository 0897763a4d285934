"""Reads one sheet of an Excel workbook as the text that its cells display."""

import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from collection.formats import limits
from collection.formats.read_errors import DAMAGED_MESSAGE, as_bad_file
from collection.formats.records import BadFile
from collection.formats.tables.cells import shown
from collection.formats.tables.table import Row, Table, trimmed_row
from collection.formats.warnings import Warnings

WORKBOOK = "xl/workbook.xml"


def read_xlsx_table(path: Path, archive: zipfile.ZipFile, sheet_name: str) -> Table:
    limits.check_size(
        "The unpacked workbook", sum(e.file_size for e in archive.filelist), limits.WORKBOOK_BYTES
    )
    warnings = Warnings()
    try:
        with as_bad_file():
            names, rows = _read_sheet(path, sheet_name)
    except (ParseError, OSError) as error:
        raise BadFile(DAMAGED_MESSAGE) from error
    for other in names:
        if other != (sheet_name or names[0]):
            warnings.count("Other sheets, not read", other)
    return Table(lambda: iter(rows), warnings, sheets=names)


def _read_sheet(path: Path, sheet_name: str) -> tuple[list[str], list[Row]]:
    """Return the names of all non-empty sheets, and the rows of one sheet.

    That sheet is `sheet_name` or, by default, the first visible one.
    """
    from openpyxl import load_workbook  # openpyxl is slow to import and seldom needed.

    with (
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True, rich_text=True)) as computed,
        closing(load_workbook(file, read_only=True)) as formulas,
    ):
        sheets = sorted(formulas.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
        names = [sheet.title for sheet in sheets if any(row.cells for row in _rows(sheet, sheet))]
        if not names:
            raise BadFile("The file is empty.")
        if (name := sheet_name or names[0]) not in names:
            raise BadFile(f"There is no sheet “{name}”. There are: {', '.join(names)}.")
        return names, list(_rows(computed[name], formulas[name]))


def _rows(computed: Any, formulas: Any) -> Iterator[Row]:
    for sheet in (computed, formulas):
        # Some programs store a wrong sheet size, and openpyxl would skip the cells beyond it.
        sheet.reset_dimensions()
    for number, (results, entries) in enumerate(zip(computed.rows, formulas.rows, strict=True), 1):
        limits.check_count("rows", number, limits.TABLE_ROWS)
        # A formula that has never been calculated has no stored result, so its text is used instead.
        row = trimmed_row(
            number, [shown(a if a.value is not None else b) for a, b in zip(results, entries, strict=True)]
        )
        limits.check_count(f"columns in row {number}", len(row.cells), limits.TABLE_COLUMNS)
        yield row

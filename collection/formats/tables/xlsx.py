"""Reads the sheets of an Excel workbook as the text that their cells display."""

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


def read_xlsx_tables(path: Path, archive: zipfile.ZipFile, sheet_name: str) -> list[Table]:
    """Read the sheet with this name or, by default, every visible sheet that has rows."""
    limits.check_size(
        "The unpacked workbook", sum(e.file_size for e in archive.filelist), limits.WORKBOOK_BYTES
    )
    try:
        with as_bad_file():
            return _read_sheets(path, sheet_name)
    except (ParseError, OSError) as error:
        raise BadFile(DAMAGED_MESSAGE) from error


def _read_sheets(path: Path, sheet_name: str) -> list[Table]:
    from openpyxl import load_workbook  # openpyxl is slow to import and seldom needed.

    with (
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, data_only=True, rich_text=True)) as computed,
        closing(load_workbook(file, read_only=True)) as formulas,
    ):
        names = [
            sheet.title for sheet in formulas.worksheets if any(row.cells for row in _rows(sheet, sheet))
        ]
        if not names:
            raise BadFile("The file is empty.")
        if sheet_name and sheet_name not in names:
            raise BadFile(f"There is no sheet “{sheet_name}”. Choose from: {', '.join(names)}.")
        visible = [name for name in names if formulas[name].sheet_state == "visible"] or names[:1]
        tables, warnings, row_count = [], Warnings(), 0
        for name in [sheet_name] if sheet_name else names:
            if sheet_name or name in visible:
                rows = list(_rows(computed[name], formulas[name]))
                limits.check_count("rows", row_count := row_count + len(rows), limits.TABLE_ROWS)
                tables.append(Table(rows.__iter__, warnings, sheet=name, sheets=names))
            else:
                warnings.count("Hidden sheets, not read", name)
        return tables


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

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from collection.formats.warnings import Warnings
from core.text.plain import fold

HEADER_SEARCH_ROWS = 20


class Row(NamedTuple):
    line: int
    cells: list[str]  # Trailing empty cells are removed, so a blank row has no cells.

    @property
    def filled_count(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


@dataclass
class Table:
    # Each call returns a new iterator from the first row. The rows are not kept in a list, because a log may
    # have millions.
    rows: Callable[[], Iterator[Row]]
    warnings: Warnings
    separator: str = ""  # A spreadsheet has no separator.
    # These come from Anki's `#key:value` lines at the top of the file.
    directives: dict[str, str] = field(default_factory=dict)
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)  # These are all sheets of the workbook that have rows.
    lines: list[str] = field(default_factory=list)

    def rest_of_line(self, row: Row) -> str:
        """Return the text after the row's first cell.

        Spaces after separators are kept unless the line has quotation marks.
        """
        line = self.lines[row.line - 1]
        return self.separator.join(row.cells[1:]) if '"' in line else line.split(self.separator, 1)[1]


def trimmed_row(line: int, cells: list[str]) -> Row:
    while cells and not cells[-1].strip():
        cells.pop()
    return Row(line, cells)


def column_key(name: str) -> str:
    """Normalise a column name, so that `Review Time`, `review_time` and `reviewTime` compare equal."""
    return re.sub(r"[\W_]+", "", fold(name))


def describe(row: Row) -> str:
    return f"line {row.line}: {' '.join(filter(None, row.cells))}"

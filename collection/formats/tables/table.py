import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from collection.formats.warnings import Warnings
from core.text.plain import fold

HEADER_WITHIN_ROWS = 20


class Row(NamedTuple):
    line: int
    cells: list[str]  # Without empty ones at the end. A blank row has none.

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


@dataclass
class Table:
    rows: Callable[[], Iterator[Row]]  # From the top each time, since a log may have millions.
    warnings: Warnings
    separator: str = ""  # Empty for a spreadsheet.
    directives: dict[str, str] = field(default_factory=dict)  # Anki's `#key:value` lines.
    sheets: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    def rest_of_line(self, row: Row) -> str:
        """All that follows the first cell, with the spaces that were typed after separators."""
        line = self.lines[row.line - 1]
        return self.separator.join(row.cells[1:]) if '"' in line else line.split(self.separator, 1)[1]


def row_of(line: int, cells: list[str]) -> Row:
    while cells and not cells[-1].strip():
        cells.pop()
    return Row(line, cells)


def column_key(name: str) -> str:
    """So that `Review Time`, `review_time` and `reviewTime` are one name."""
    return re.sub(r"[\W_]+", "", fold(name))


def describe(row: Row) -> str:
    return f"line {row.line}: {' '.join(filter(None, row.cells))}"

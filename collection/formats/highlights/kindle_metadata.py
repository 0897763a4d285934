"""Reads the second line of a Kindle clipping, which is in the device's language. Its date is not needed."""

import re
from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    ARTICLE = r"clip this article|\bartikel\b"
    BOOKMARK = (
        r"\b(?:bookmark|lesezeichen|marcador|signet|segnalibro|bladwijzer|закладка)\b|书签|書籤|ブックマーク"
    )
    NOTE = r"\b(?:note|notiz|nota|notitie|заметка)\b|笔记|筆記|メモ"
    HIGHLIGHT = ""  # Any other entry with a text counts as a highlight.


_RANGE = r"(\d{1,9})(?:\s?[-–]\s?(\d{1,9}))?"
_LOCATION = re.compile(rf"(?:\b(?:loca|loc\.|posi|emplacement|мест)|位置)[^\d|]{{0,12}}{_RANGE}", re.I)
_PAGE = re.compile(
    r"\b(?:page|seite|p[aá]gina|страниц\w)\s+(\d{1,9}|[ivxlcdm]{1,15}\b)"
    r"|(\d{1,9})(?:-\d{1,9})?\s?(?:页|頁|ページ)",
    re.I,
)


class Metadata(NamedTuple):
    kind: Kind
    page: str  # This is the first page, which may be a Roman numeral.
    first: int | None  # These are the first and the last location.
    last: int | None

    @property
    def place(self) -> str:
        """The place in the book, as a card shows it."""
        location = f"location {self.first}" + f"–{self.last}" * (self.last != self.first)
        parts = [f"page {self.page}"] * bool(self.page) + [location] * (self.first is not None)
        return ", ".join(parts).capitalize()


def is_metadata(line: str) -> bool:
    return line.startswith(("-", "–", "—")) and "|" in line and any(map(str.isdigit, line.rpartition("|")[2]))


def read_metadata(line: str) -> Metadata:
    before_date = line.rpartition("|")[0][:200]
    kind = next(kind for kind in Kind if re.search(kind.value, before_date, re.I))
    page = _PAGE.search(before_date)
    if location := _LOCATION.search(before_date):
        first, last = location.groups("")
    else:  # In an unknown language, the last number that is not the page is taken for the location.
        rest = re.sub(rf"(?:{_PAGE.pattern})(?:-\d+)?", "", before_date, flags=re.I)
        first, last = [("", ""), *re.findall(_RANGE, rest)][-1]
    # Old devices leave out the digits that both ends share: 1098-102 ends at 1102.
    last = first[: max(0, len(first) - len(last))] + last
    return Metadata(
        kind,
        (page[1] or page[2]).lower() if page else "",
        int(first) if first else None,
        max(int(first), int(last)) if first else None,
    )

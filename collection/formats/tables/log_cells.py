"""Parses the cells of a review log.

An invalid or ambiguous value stops the import with an error that names the line.
"""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal, InvalidOperation
from enum import IntEnum
from typing import NoReturn

from collection.formats.records import BadFile
from collection.formats.tables.table import Row
from collection.formats.warnings import Warnings
from core.basics.days import StudyCalendar, to_ms

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([,.\s'])\d{3}(?:\1\d{3})*")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+(?:E[+-]?\d+)?", re.I)
# Spreadsheets also write a negative number with a typographic minus, in brackets or with the minus last.
_NEGATIVE = re.compile(r"[−–](.+)|\((.+)\)|(.+)-")
# Spreadsheets, databases, R and pandas write these words in place of a missing value.
_MISSING = re.compile(r"n/?a|<na>|nan|null|none|-?inf(?:inity)?|\\n|-|#n/a|#[a-z/0]+[!?]|#+", re.I)
_PLAUSIBLE_MS = range(315_532_800_000, 4_102_444_800_000)  # This covers the years 1980 to 2100.
_LARGEST = 2**63 - 1


@dataclass(slots=True)
class LogRow:
    row: Row
    columns: dict[str, int]
    calendar: StudyCalendar
    warnings: Warnings

    @property
    def line(self) -> int:
        return self.row.line

    def text(self, column: str) -> str:
        index, cells = self.columns.get(column), self.row.cells
        return cells[index].strip() if index is not None and index < len(cells) else ""

    def has(self, column: str) -> bool:
        return bool(text := self.text(column)) and not _MISSING.fullmatch(text)

    def number(self, column: str, lowest: int = 0, highest: int = _LARGEST) -> int:
        value = self._integer(column)
        if value is None or not lowest <= value <= highest:
            self._refuse(
                column, "a whole number" + (f" from {lowest} to {highest}" if highest < _LARGEST else "")
            )
        return value

    def optional_number(self, column: str) -> int:
        value = self._integer(column, rounding=True)
        if value is None and self.text(column):
            self.warnings.count(f"Cells of {column} that are not numbers, read as 0", f"line {self.line}")
        elif value is not None and self._integer(column) is None:
            self.warnings.count(
                f"Cells of {column} with a fraction, rounded (durations are milliseconds)",
                f"line {self.line}",
            )
        return value or 0

    def choice(self, column: str, enum: type[IntEnum], highest: int) -> int:
        named = enum.__members__.get(self.text(column).upper())
        return self.number(column, 0, highest) if named is None else named

    def identifier(self, column: str) -> int:
        """Return the cell as an integer id. Other apps may use any text as an id, so text is hashed."""
        if not self.has(column):
            self._refuse(column, "an id")
        text = self.text(column)
        value = self._integer(column) if len(text) < 32 else None
        return (
            int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest()) if value is None else value
        )

    def timestamp_ms(self, column: str) -> int:
        if (at_ms := self._integer(column, rounding=True)) is None:
            at_ms = self._iso_timestamp_ms(column)
        elif at_ms * 1000 in _PLAUSIBLE_MS:
            # The value must be in seconds, because as milliseconds it would be a time in 1970.
            at_ms = round((self._decimal(column) or 0) * 1000)
        if at_ms not in _PLAUSIBLE_MS:
            self._refuse(column, "a time between 1980 and 2100")
        return at_ms

    def _iso_timestamp_ms(self, column: str) -> int:
        try:
            moment = datetime.fromisoformat(self.text(column).upper())
        except ValueError:
            self._refuse(column, "milliseconds since 1970, or a time such as 2024-03-29T20:32:00Z")
        if moment.tzinfo is None:
            self.warnings.add(f"Times without a zone were read as {self.calendar.zone}.")
            is_date = len(self.text(column)) <= len("2024-03-29")
            moment = moment.replace(
                tzinfo=self.calendar.zone, hour=self.calendar.rollover_hour if is_date else moment.hour
            )
        return to_ms(moment)

    def _integer(self, column: str, *, rounding: bool = False) -> int | None:
        text = self.text(column)
        if text.isdecimal() and len(text) < 19:
            return int(text)
        if (value := self._decimal(column)) is None:
            return None
        return round(value) if rounding or value == round(value) else None

    def _decimal(self, column: str) -> Decimal | None:
        text = self.text(column)
        if negative := _NEGATIVE.fullmatch(text):
            text = "-" + "".join(negative.groups(""))
        # These columns hold integers, so a separator before three digits is read as a thousands separator.
        if (grouped := _THOUSANDS.fullmatch(text)) and not re.fullmatch(r"\d\.000", text):
            text = text.replace(grouped[1], "")
        elif _DECIMAL_COMMA.fullmatch(text):
            text = text.replace(",", ".")
        try:
            value = Decimal(text)
        except InvalidOperation:
            return None
        if not value.is_finite() or value.adjusted() > 18 or abs(value) > _LARGEST:
            return None
        # A large number with few digits, such as 1.71174E+12, has been rounded by a spreadsheet.
        if value.adjusted() >= 9 and len(value.as_tuple().digits) <= 6:
            self._refuse(column, "all its digits. A spreadsheet has rounded it. Import the original file")
        return value

    def _refuse(self, column: str, wanted: str) -> NoReturn:
        found = f"is “{self.text(column)[:60]}”" if self.text(column) else "is empty"
        raise BadFile(f"Line {self.line}: {column} {found}, but needs {wanted}.")

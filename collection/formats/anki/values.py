"""Converts the loosely typed values in Anki's files to values that srsweb's database columns can store."""

from typing import Any

from core.basics.days import DAY_MS
from core.text.characters import UNSTORABLE

LAST_DAY = 2_900_000  # This day is shortly before the year 10000, which Python's dates cannot represent.
LAST_MS = LAST_DAY * DAY_MS


def clamped_int(value: Any, highest: int = 2**31 - 1, lowest: int = 0) -> int:
    return min(max(int(value or 0), lowest), highest)


def clamped_id(value: Any) -> int:
    return clamped_int(value, 2**63 - 1, -(2**63))


def text(value: Any) -> str:
    return UNSTORABLE.sub("", "" if value is None else str(value))


def retention(value: Any) -> float | None:
    return round(float(value), 4) if 0.5 <= float(value or 0) < 1 else None

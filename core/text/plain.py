"""Helpers that compare text, convert HTML to plain text, and format numbers for display."""

import re
from math import floor

from core.text.characters import normalized, unescaped

# Each alternative either matches up to the end of the text or gives up at the next "<", which keeps the
# matching time linear.
_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<(style|script)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.S | re.I)
_LINE_BREAK = re.compile(r"<(?:br|/?div|/?p|/?li|hr|/?t[dr])\b[^<>]*>", re.I)
_UNITS = {"year": 365 * 86_400, "month": 30.4 * 86_400, "day": 86_400, "hour": 3600, "min": 60, "sec": 1}


def fold(text: str) -> str:
    """Case-fold and normalise text, so that case-insensitive comparisons work the same on every database."""
    return normalized(text.casefold())


def strip_markup(markup: str) -> str:
    return unescaped(_MARKUP.sub("", markup)).replace("\xa0", " ")


def plain_line(markup: str) -> str:
    """Convert HTML to a single line of plain text."""
    return " ".join(strip_markup(_LINE_BREAK.sub(" ", markup)).split())


def plain_lines(markup: str) -> str:
    """Convert HTML to plain text that keeps its line breaks, apart from empty lines."""
    lines = strip_markup(_LINE_BREAK.sub("\n", markup.replace("\n", " "))).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(fraction: float, decimals: int | None = None) -> str:
    """Format 0.9 as "90%". By default, one decimal is shown unless it is zero."""
    return f"{round(fraction * 100, 1):g}%" if decimals is None else f"{fraction:.{decimals}%}"


def duration(seconds: float) -> str:
    """Format a duration as the answer buttons show it, such as "10 min", "4 days" or "1.5 years"."""
    unit = next((unit for unit, size in _UNITS.items() if seconds >= size), "sec")
    scale = 10 if seconds < 10 * _UNITS[unit] else 1
    # A half is rounded up, as `interval` in static/js/format.js does. `round` would choose the even digit.
    number = floor(scale * seconds / _UNITS[unit] + 0.5) / scale
    return f"{number:g} {unit}{'' if number == 1 or unit in ('min', 'sec') else 's'}"

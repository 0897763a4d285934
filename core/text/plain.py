"""Names and plain text."""

import re

from core.text.characters import normalized, unescaped

# Each branch stops at the end of the text or at the next "<", which keeps the scan linear.
_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<(style|script)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.S | re.I)
_LINE_BREAK = re.compile(r"<(?:br|/?div|/?p|/?li|hr|/?t[dr])\b[^<>]*>", re.I)
_UNITS = (("y", 365 * 86_400), ("mo", 30.4 * 86_400), ("d", 86_400), ("h", 3600), ("m", 60), ("s", 1))


def fold(text: str) -> str:
    """The form in which text is compared without regard to case, the same on every database."""
    return normalized(text.casefold())


def strip_markup(markup: str) -> str:
    return unescaped(_MARKUP.sub("", markup)).replace("\xa0", " ")


def plain_line(markup: str) -> str:
    """The words of some HTML on one line."""
    return " ".join(strip_markup(_LINE_BREAK.sub(" ", markup)).split())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(fraction: float, decimals: int | None = None) -> str:
    """0.9 as "90%". Without `decimals`, a tenth is shown only where there is one."""
    return f"{round(fraction * 100, 1):g}%" if decimals is None else f"{fraction:.{decimals}%}"


def duration(seconds: float) -> str:
    """As the answer buttons show it: "10m", "4d" or "1.5y"."""
    unit, size = next((each for each in _UNITS if seconds >= each[1]), _UNITS[-1])
    return f"{round(seconds / size, 1):g}{unit}"

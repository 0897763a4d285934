"""Converts a spreadsheet cell to the text that it displays. Dates always use the unambiguous ISO format."""

import html
import re
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any

_LITERAL = r'(?:"[^"]*"|\\.|[_*].|\[[^\]]*\]|[^0#?.,/@"\\\[Ee])*+'
_NUMBER_FORMAT = re.compile(rf"({_LITERAL})([#,0]+)(?:\.([0#]+))?({_LITERAL})")
_FRACTION_FORMAT = re.compile(r"(# )?\?+/(\?+)")
_DECORATION = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[[^\]]*\]')
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F)_")
_VERTICAL_ALIGN_TAGS = {"superscript": "sup", "subscript": "sub"}


def shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case int(value) | float(value):
            return _number(value, cell.number_format.partition(";")[0])
        case datetime() as value if value.time() == time():
            return value.date().isoformat()
        case time() as value if not value.second:
            return f"{value.hour}:{value.minute:02}"
        case list(runs):
            return _rich_text(runs)
        case value:
            return _text(value)


def _number(value: float, pattern: str) -> str:
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    if found := _FRACTION_FORMAT.fullmatch(pattern):
        whole = int(value) if found[1] else 0
        part = Fraction(value - whole).limit_denominator(10 ** len(found[2]) - 1)
        return str(whole + part) if not whole or part.denominator == 1 else f"{whole} {abs(part)}"
    if not (found := _NUMBER_FORMAT.fullmatch(pattern)) or abs(value) >= 1e15 or len(found[3] or "") > 10:
        return plain
    before, digits, decimals, after = found.groups("")
    number = Decimal(plain) * (100 if "%" in _DECORATION.sub("", before + after) else 1)
    rounded = abs(number).quantize(Decimal(10) ** -len(decimals), ROUND_HALF_UP)
    whole_text, _, fraction = (f"{rounded:,f}" if "," in digits else f"{rounded:f}").partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    text = whole_text.zfill(digits.count("0")) + (fraction and f".{fraction}")
    return "-" * (value < 0) + _literal(before) + text + _literal(after)


def _literal(pattern: str) -> str:
    return _DECORATION.sub(lambda found: found[1] or found[2] or found[3] or "", pattern)


def _rich_text(runs: list[Any]) -> str:
    """Join the runs of a rich-text cell.

    The result is HTML if the cell has superscripts or subscripts, because plain text would turn 10³ into 103.
    """
    tags = [None if isinstance(run, str) else _VERTICAL_ALIGN_TAGS.get(run.font.vertAlign) for run in runs]
    if not any(tags):
        return "".join(map(_text, runs))
    texts = (html.escape(_text(run), quote=False).replace("\n", "<br>") for run in runs)
    return "".join(f"<{tag}>{text}</{tag}>" if tag else text for tag, text in zip(tags, texts, strict=True))


def _text(value: object) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), str(value)).replace("\r", "").replace("\0", "")

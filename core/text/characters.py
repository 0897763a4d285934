"""Handles untrusted text that would make the standard library or a database fail or run very slowly."""

import html
import re
import unicodedata
from typing import Literal

# PostgreSQL cannot store NUL, and a lone surrogate cannot be encoded as UTF-8.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")

_RUN_LENGTH = 200
# The character class includes every combining mark, and every character that decomposes into one.
_RUN_OF_MARKS = re.compile(rf"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){{{_RUN_LENGTH}}})")
_LONG_REFERENCE = re.compile(r"&#(?=[0-9]{9})0*([0-9]{1,8})[0-9]*")


def normalized(text: str, form: Literal["NFC", "NFKD"] = "NFC") -> str:
    """Return the text in a Unicode normal form.

    Python needs quadratic time to sort consecutive combining marks, so very long runs of them are normalised
    in pieces.
    """
    if len(text) < 10 * _RUN_LENGTH or text.isascii():
        return unicodedata.normalize(form, text)
    return "".join(unicodedata.normalize(form, piece) for piece in _RUN_OF_MARKS.split(text))


def with_short_references(markup: str) -> str:
    """Return equivalent HTML in which no numeric character reference has more than eight digits.

    Python raises an error for a reference with thousands of digits.
    """
    return _LONG_REFERENCE.sub(r"&#\1", markup)


def unescaped(markup: str) -> str:
    return html.unescape(with_short_references(markup)) if "&" in markup else markup

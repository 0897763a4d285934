"""Text that anyone may have written, kept from what the standard library or a database chokes on."""

import html
import re
import unicodedata
from typing import Literal

# PostgreSQL stores no NUL, and half a surrogate pair has no UTF-8.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")

_RUN_LENGTH = 200
# Whatever is a combining mark, or decomposes into one, is among these.
_RUN_OF_MARKS = re.compile(rf"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){{{_RUN_LENGTH}}})")
_LONG_REFERENCE = re.compile(r"&#(?=[0-9]{9})0*([0-9]{1,8})[0-9]*")


def normalized(text: str, form: Literal["NFC", "NFKD"] = "NFC") -> str:
    """Python takes quadratic time to sort a run of combining marks, so an absurd run goes in pieces."""
    if len(text) < 10 * _RUN_LENGTH or text.isascii():
        return unicodedata.normalize(form, text)
    return "".join(unicodedata.normalize(form, piece) for piece in _RUN_OF_MARKS.split(text))


def with_short_references(markup: str) -> str:
    """The same HTML. Python raises an error on a character reference with thousands of digits."""
    return _LONG_REFERENCE.sub(r"&#\1", markup)


def unescaped(markup: str) -> str:
    return html.unescape(with_short_references(markup)) if "&" in markup else markup

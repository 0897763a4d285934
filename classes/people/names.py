"""Reads a pasted list of pupils' names, and makes usernames from them."""

import re
import unicodedata
from itertools import chain, count

from core.basics.errors import InvalidInput
from core.models import User
from core.text.characters import normalized

MAX_NAMES, MAX_NAME_LENGTH = 200, 150
_MAX_USERNAME_LENGTH = 30
_LIST_MARK = re.compile(r"^(?:\d+[.)]?|[-*•])\s+")
_INVISIBLE = re.compile("[\ufeff\u200b\x00-\x08\x0e-\x1f]")
_LATIN_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")


def names_in(text: str) -> list[str]:
    """Return one name for each line. A line may be numbered, or be a row of cells from a spreadsheet."""
    lines = (" ".join(line.split()) for line in normalized(_INVISIBLE.sub("", text)).splitlines())
    names = [name for line in lines if (name := _LIST_MARK.sub("", line).strip(" ,;"))]
    if not names:
        raise InvalidInput("names", "Type or paste at least one name.")
    if len(names) == 1 and (names[0].count(",") > 1 or ";" in names[0]):
        raise InvalidInput("names", "This looks like several names in one line. Give each name its own line.")
    if len(names) > MAX_NAMES:
        raise InvalidInput("names", f"Paste {MAX_NAMES} names at most at a time.")
    if long := next((name for name in names if len(name) > MAX_NAME_LENGTH), None):
        raise InvalidInput("names", f"“{long[:30]}…” is too long for a name. Give each name its own line.")
    return names


def unused_username(name: str) -> str:
    """Return a username that is easy to type, such as "zoe.muller" for "Zoë Müller"."""
    plain = _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", name.casefold()))
    words = ("".join(re.findall(r"\w", word)) for word in unicodedata.normalize("NFKC", plain).split())
    return unused_variant(".".join(filter(None, words))[:_MAX_USERNAME_LENGTH].strip(".") or "pupil")


def unused_variant(stem: str) -> str:
    """Return the username itself, or with a number if someone has it."""
    candidates = chain([stem], (f"{stem}{number}" for number in count(2)))
    return next(each for each in candidates if User.objects.named(each) is None)

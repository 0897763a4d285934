"""Removes accents from text, for searches that ignore them."""

import unicodedata

from core.text.characters import normalized

# Unicode does not decompose these characters, but Anki's `nc:` reads them as plain letters.
_PLAIN_LETTERS = {
    "a": "ɑ",
    "ae": "æ",
    "d": "ðđ",
    "e": "ǝə€",
    "h": "ħ",
    "i": "ı",
    "k": "ĸ",
    "l": "ł",
    "n": "ŋ",
    "o": "ø",
    "oe": "œ",
    "s": "ß",
    "t": "ŧ",
    "th": "þ",
}
_PLAIN = {letter: plain for plain, letters in _PLAIN_LETTERS.items() for letter in letters}
_PIECE_LENGTH = 5000


class _Replacements(dict[int, str]):
    """A table for `str.translate` that computes each entry when it is first needed."""

    def __missing__(self, code: int) -> str:
        letters = (each.lower() for each in normalized(chr(code), "NFKD") if not _is_mark(each))
        plain = "".join(_PLAIN.get(letter, letter) for letter in letters).casefold()
        if unicodedata.category(chr(code)) not in ("Cn", "Co"):  # Most codes are unassigned or private.
            self[code] = plain
        return plain


_REPLACEMENTS = _Replacements()


def without_accents(text: str) -> str:
    """Return the text case-folded, and without accents and other combining marks."""
    if text.isascii():
        return text.lower()
    # Other threads cannot run during one call of `translate`, so a long text is translated in pieces.
    starts = range(0, len(text), _PIECE_LENGTH)
    return "".join([text[start : start + _PIECE_LENGTH].translate(_REPLACEMENTS) for start in starts])


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")

"""Wildcards and regular expressions. RE2 runs them, whose time is linear in the text whatever the pattern."""

import re
from collections.abc import Callable
from typing import Any

import re2

from core.search.syntax import Term
from core.text.plain import fold

Matcher = Callable[[str], Any]
WORD_CHARACTERS = r"\pL\pM\pN_"
_PIECE = re.compile(r"\\.|.", re.S)
_ESCAPABLE = set('"“”*_:()-\\')
_CLASS_OR_ESCAPE = re.compile(r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]|\\.", re.S)
_MAX_REGEX_LENGTH = 1000


class Wildcards:
    """Text in which `*` stands for any run of characters and `_` for one. It is matched with folded text."""

    def __init__(self, term: Term, text: str | None = None) -> None:
        self._term = term
        self._pieces = _PIECE.findall(fold(term.value if text is None else text))
        if len(self._pieces) > _MAX_REGEX_LENGTH:
            raise term.error(f"A term may have {_MAX_REGEX_LENGTH:,} characters at most")
        if any(len(piece) == 2 and piece[1] not in _ESCAPABLE for piece in self._pieces):
            raise term.error("To find a backslash, write it twice")

    @property
    def like(self) -> str:
        """For SQL's LIKE, with a backslash as its escape."""
        return self._translate("%", "_", lambda character: "\\" * (character in "%_\\") + character)

    def matcher(self, around: str = "^%s$", *, one: str = ".") -> Matcher:
        """In `around`, `%s` stands for this pattern. `one` is what a wildcard may match."""
        return _compile(self._term, "(?s)" + around % self._translate(f"{one}*", one, re2.escape))

    def _translate(self, run: str, one: str, literal: Callable[[str], str]) -> str:
        return "".join({"*": run, "_": one}.get(piece) or literal(piece[-1]) for piece in self._pieces)


def regex_matcher(term: Term, pattern: str) -> Matcher:
    if len(pattern) > _MAX_REGEX_LENGTH:
        raise term.error(f"A regular expression may have {_MAX_REGEX_LENGTH:,} characters at most")
    return _compile(term, "(?i)" + _CLASS_OR_ESCAPE.sub(_widen_words, pattern))


def _widen_words(found: re.Match[str]) -> str:
    """RE2's `\\w` knows only ASCII."""
    if found[0].startswith("["):
        return _PIECE.sub(lambda piece: WORD_CHARACTERS if piece[0] == r"\w" else piece[0], found[0])
    return {r"\w": f"[{WORD_CHARACTERS}]", r"\W": f"[^{WORD_CHARACTERS}]"}.get(found[0], found[0])


def _compile(term: Term, pattern: str) -> Matcher:
    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        search = re2.compile(pattern.encode(), options).search
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").partition(":")[0]
        raise term.error(f"This regular expression cannot be used: {cause}") from None
    return lambda text: search(text.encode())

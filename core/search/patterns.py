"""Compiles the wildcards and regular expressions of a search.

They run on RE2, whose matching time is linear in the length of the text for any pattern.
"""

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
    """A pattern in which `*` matches any number of characters and `_` matches one.

    The pattern is case-folded, so the text that it is matched against must be case-folded too.
    """

    def __init__(self, term: Term, text: str | None = None) -> None:
        self._term = term
        self._pieces = _PIECE.findall(fold(term.value if text is None else text))
        if len(self._pieces) > _MAX_REGEX_LENGTH:
            raise term.error(f"A term may have {_MAX_REGEX_LENGTH:,} characters at most")
        if any(len(piece) == 2 and piece[1] not in _ESCAPABLE for piece in self._pieces):
            raise term.error("To find a backslash, write it twice")

    @property
    def like(self) -> str:
        """Return the pattern for SQL's LIKE, with a backslash as the escape character."""
        return self._translate("%", "_", lambda character: "\\" * (character in "%_\\") + character)

    def matcher(self, around: str = "^%s$", *, one: str = ".") -> Matcher:
        """Return a function that tests text against the pattern.

        `around` is a regular expression in which `%s` stands for the pattern. `one` is a regular expression
        for one character that a wildcard may match.
        """
        return _compile(self._term, "(?s)" + around % self._translate(f"{one}*", one, re2.escape))

    def _translate(self, run: str, one: str, literal: Callable[[str], str]) -> str:
        return "".join({"*": run, "_": one}.get(piece) or literal(piece[-1]) for piece in self._pieces)


def regex_matcher(term: Term, pattern: str) -> Matcher:
    if len(pattern) > _MAX_REGEX_LENGTH:
        raise term.error(f"A regular expression may have {_MAX_REGEX_LENGTH:,} characters at most")
    return _compile(term, "(?i)" + _CLASS_OR_ESCAPE.sub(_with_unicode_words, pattern))


def _with_unicode_words(found: re.Match[str]) -> str:
    r"""Rewrite `\w` and `\W` to cover all Unicode word characters, since RE2 limits them to ASCII."""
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

"""Compiles the wildcards and regular expressions of a search.

They run on RE2, whose matching time is linear in the length of the text for any pattern.
"""

import re
from collections.abc import Callable

import re2

from core.search.matching import Regex
from core.search.syntax import Term
from core.text.plain import fold

WORD_CHARACTERS = r"\pL\pM\pN_"
_PIECE = re.compile(r"\\.|.", re.S)
_ESCAPABLE = set('"“”*_:()-\\')
_CLASS_OR_ESCAPE = re.compile(r"\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]|\\.", re.S)
_MAX_REGEX_LENGTH = 1000
# LIKE may take as many steps as the length of the text times that of the pattern, and neither database can
# be interrupted while it tests one text.
_MAX_LIKE_LENGTH = 24


class Wildcards:
    """A pattern in which `*` matches any number of characters and `_` matches one.

    The pattern is converted by `form`, and the text that it is matched against must have that form too.
    """

    def __init__(self, term: Term, text: str | None = None, form: Callable[[str], str] = fold) -> None:
        self._term = term
        self._pieces = _PIECE.findall(form(term.value if text is None else text))
        if len(self._pieces) > _MAX_REGEX_LENGTH:
            raise term.error(f"A search word can have {_MAX_REGEX_LENGTH:,} characters at most")
        if any(len(piece) == 2 and piece[1] not in _ESCAPABLE for piece in self._pieces):
            raise term.error("To find a backslash, write it twice")

    @property
    def literal(self) -> str | None:
        """The one text that the pattern matches, or None if it has a wildcard."""
        return _translate(self._pieces, "", "", str) if {"*", "_"}.isdisjoint(self._pieces) else None

    @property
    def like_is_complete(self) -> bool:
        return len(self._pieces) <= _MAX_LIKE_LENGTH

    @property
    def like(self) -> str:
        """Return the pattern for SQL's LIKE, with a backslash as the escape character.

        The end of a long pattern is replaced by a wildcard, so the result may match more than the pattern.
        """
        pieces = self._pieces if self.like_is_complete else [*self._pieces[:_MAX_LIKE_LENGTH], "*"]
        return _translate(pieces, "%", "_", lambda character: "\\" * (character in "%_\\") + character)

    def matcher(self, around: str = "^%s$", *, one: str = ".") -> Regex:
        """Return a function that tests text against the pattern.

        `around` is a regular expression in which `%s` stands for the pattern. `one` is a regular expression
        for one character that a wildcard may match.
        """
        pattern = "(?s)" + around % _translate(self._pieces, f"{one}*", one, re2.escape)
        return _compile(self._term, pattern, self.literal if around == "%s" else None)


def _translate(pieces: list[str], run: str, one: str, literal: Callable[[str], str]) -> str:
    return "".join({"*": run, "_": one}.get(piece) or literal(piece[-1]) for piece in pieces)


def regex_matcher(term: Term, pattern: str) -> Regex:
    if len(pattern) > _MAX_REGEX_LENGTH:
        raise term.error(f"A regular expression can have {_MAX_REGEX_LENGTH:,} characters at most")
    return _compile(term, "(?i)" + with_unicode_words(pattern))


def with_unicode_words(pattern: str) -> str:
    r"""Rewrite `\w` and `\W` to cover all Unicode word characters, since RE2 limits them to ASCII."""
    return _CLASS_OR_ESCAPE.sub(_unicode_piece, pattern)


def _unicode_piece(found: re.Match[str]) -> str:
    if found[0].startswith("["):
        return _PIECE.sub(lambda piece: WORD_CHARACTERS if piece[0] == r"\w" else piece[0], found[0])
    return {r"\w": f"[{WORD_CHARACTERS}]", r"\W": f"[^{WORD_CHARACTERS}]"}.get(found[0], found[0])


def _compile(term: Term, pattern: str, substring: str | None = None) -> Regex:
    try:
        return Regex(pattern, substring)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").partition(":")[0]
        raise term.error(f"This regular expression cannot be used: {cause}") from None

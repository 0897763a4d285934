"""Finds the media file that a note means when it does not spell the file's name exactly.

Such notes work in Anki on Windows and macOS, whose file systems ignore case.
"""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from core.text.plain import fold

_CURRENT_FOLDER = re.compile(r"^(?:\./)+")


def without_current_folder(reference: str) -> str:
    return _CURRENT_FOLDER.sub("", reference)


def spellings(reference: str) -> list[str]:
    """Return the names that a reference may stand for, with the reference itself first."""
    name = without_current_folder(reference)
    # Some editors write "a%20b.png" in a field to refer to the file "a b.png".
    return list(dict.fromkeys([name, unquote(name).replace("\0", "")]))


class FileNames:
    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._by_folded = {fold(name): name for name in sorted(self._exact, reverse=True)}

    def find(self, reference: str) -> str | None:
        """Return the name of the file that is meant. A name that matches in case too is preferred."""
        if reference in self._exact:
            return reference
        names = spellings(reference)
        matches = [*filter(self._exact.__contains__, names), *(self._by_folded.get(fold(n)) for n in names)]
        return next(filter(None, matches), None)

"""Finds the media files that rendered cards may load, so that a browser can store them in advance."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from django.core.files.storage import default_storage

from core.basics.batches import batches
from core.media.store import blob_path, content_type
from core.models import MediaFile, User
from core.rendering.file_names import FileNames, without_current_folder
from core.rendering.references import media_names
from core.text.characters import UNSTORABLE, normalized

_PLAYER = re.compile(r'data-sound="([^"]+)"')
# A script can load a file in any way, so every quoted text that looks like a file name is looked up.
_QUOTED_NAME = re.compile(r"""["'`]([^"'`<>\n]{1,200}\.\w{2,5})(?=["'`?])""")
_CODE_ENDINGS = (".css", ".js", ".mjs")
_MAX_SEARCHED_BYTES = 2**20


class NeededFile(NamedTuple):
    name: str  # This is the name as the card's URL spells it, after percent-decoding.
    digest: str
    size: int
    type: str


class _Mentions(NamedTuple):
    references: frozenset[str]
    guesses: frozenset[str]


class NeededFiles:
    def __init__(self, user: User) -> None:
        self._files = MediaFile.objects.owned_by(user)
        self._found: dict[str, NeededFile | None] = {}
        self._named_in_file: dict[str, set[str]] = {}

    def of(self, cards: Sequence[Sequence[str]]) -> list[list[NeededFile]]:
        """Return each card's files, given its HTML and CSS. Files that its scripts and styles name count."""
        mentions = {text: _mentions(text) for text in {text for texts in cards for text in texts}}
        self._look_up(mentions.values())
        return [
            self._with_dependencies(name for text in texts for names in mentions[text] for name in names)
            for texts in cards
        ]

    @property
    def missing(self) -> set[str]:
        """The names that were looked up so far, and that none of the learner's files has."""
        return {name for name, file in self._found.items() if file is None}

    def _with_dependencies(self, names: Iterable[str]) -> list[NeededFile]:
        needed: dict[str, NeededFile] = {}
        waiting = set(names)
        while waiting:
            if file := self._found[waiting.pop()]:
                needed[file.name] = file
                waiting |= self._named_in(file) - needed.keys()
        return sorted(needed.values())

    def _named_in(self, file: NeededFile) -> set[str]:
        if not file.name.lower().endswith(_CODE_ENDINGS) or file.size > _MAX_SEARCHED_BYTES:
            return set()
        if file.digest not in self._named_in_file:
            mentions = _mentions_in_blob(file.digest)
            self._look_up([mentions])
            self._named_in_file[file.digest] = {*mentions.references, *mentions.guesses}
        return self._named_in_file[file.digest]

    def _look_up(self, mentions: Collection[_Mentions]) -> None:
        references = {name for each in mentions for name in each.references} - self._found.keys()
        names = references | {name for each in mentions for name in each.guesses} - self._found.keys()
        rows = self._rows_named(names)
        # Only a reference may differ from its file's name in case. Looking for that reads every name.
        meant = {name: self._all_names.find(name) or name for name in references - rows.keys()}
        rows |= self._rows_named(set(meant.values()) - names)
        for name in names:
            row = rows.get(meant.get(name, name))
            self._found[name] = NeededFile(name, *row, content_type(name)) if row else None

    def _rows_named(self, names: Iterable[str]) -> dict[str, tuple[str, int]]:
        return {
            name: (digest, size)
            for batch in batches(names, 900)
            for name, digest, size in self._files.filter(name__in=batch).values_list("name", "digest", "size")
        }

    @cached_property
    def _all_names(self) -> FileNames:
        return FileNames(self._files.values_list("name", flat=True))


def guessed_names(text: str) -> frozenset[str]:
    """Return the quoted texts that look like file names."""
    return frozenset(map(_file_name, _QUOTED_NAME.findall(text)))


def names_in_code_file(file: MediaFile) -> set[str]:
    """Return the names of the files that a script or style sheet may load."""
    if file.size > _MAX_SEARCHED_BYTES or not default_storage.exists(blob_path(file.digest)):
        return set()
    return {name for names in _mentions_in_blob(file.digest) for name in names}


def _mentions(text: str) -> _Mentions:
    references = [*media_names(text), *_PLAYER.findall(text)]
    return _Mentions(frozenset(map(_file_name, references)), guessed_names(text))


@lru_cache(maxsize=100)
def _mentions_in_blob(digest: str) -> _Mentions:
    with default_storage.open(blob_path(digest)) as content:
        return _mentions(content.read().decode(errors="replace"))


def _file_name(url: str) -> str:
    path = re.split(r"[?#]", without_current_folder(url), maxsplit=1)[0]
    return normalized(UNSTORABLE.sub("", unquote(path)))

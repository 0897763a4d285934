"""The files of one import: a single Markdown file, or a folder's files in a ZIP archive."""

import hashlib
import io
import mimetypes
import posixpath
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import IO, NamedTuple, Self

from collection.formats import limits
from collection.formats.read_errors import as_bad_file
from collection.formats.records import BadFile, MediaRecord
from core.text.characters import UNSTORABLE, normalized
from core.text.media_names import safe_name, with_suffix
from core.text.plain import fold

MACROS = "macros.tex"
_MARKDOWN_ENDINGS = (".md", ".markdown")
_OTHER_MEDIA = {
    ".webp": "image",
    ".avif": "image",
    ".m4a": "audio",
    ".flac": "audio",
    ".ogg": "audio",
    ".mkv": "video",
}
_ENCRYPTED_FLAG, _UTF8_FLAG, _UNIX = 0x1, 0x800, 3


class VaultFile(NamedTuple):
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]


def is_markdown_name(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN_ENDINGS)


def media_kind(path: str) -> str | None:
    """Return "image", "audio" or "video", or None for any other file."""
    ending = PurePosixPath(path).suffix.lower()
    kind = _OTHER_MEDIA.get(ending) or (mimetypes.guess_type(f"file{ending}")[0] or "").partition("/")[0]
    return kind if kind in ("image", "audio", "video") else None


def is_hidden(path: str) -> bool:
    """Return whether a path belongs to a program, such as Obsidian's trash or what macOS adds to a ZIP."""
    return any(
        part.startswith(".") or part in ("__MACOSX", "node_modules") for part in PurePosixPath(path).parts
    )


class Vault:
    def __init__(self, files: dict[str, VaultFile], max_media_bytes: int = 0) -> None:
        self.files, self._max_media_bytes = dict(sorted(files.items())), max_media_bytes
        self._by_folded_path = {fold(path): path for path in self.files}
        nearest_last = sorted(self.files, key=lambda path: -path.count("/"))
        self._by_folded_name = {fold(posixpath.basename(path)): path for path in nearest_last}
        self._media: dict[str, MediaRecord] = {}
        self.used_paths: set[str] = set()  # These are the paths of the files in `media`.
        self.missing: set[str] = set()  # Cards name these paths, and no such file was found.

    @classmethod
    def of_text(cls, name: str, text: str) -> Self:
        content = text.encode()
        return cls(
            {
                name if is_markdown_name(name) else f"{PurePosixPath(name).stem}.md": VaultFile(
                    len(content), partial(io.BytesIO, content)
                )
            }
        )

    @classmethod
    def of_archive(cls, archive: zipfile.ZipFile, archive_bytes: int) -> Self:
        entries = {_path_of(entry): entry for entry in archive.filelist}
        entries = {
            path: entry for path, entry in entries.items() if not (is_hidden(path) or path.endswith("/"))
        }
        if any(entry.flag_bits & _ENCRYPTED_FLAG for entry in entries.values()):
            raise BadFile("This ZIP archive has a password. Zip the folder again without one.")
        # A zipped folder has its own name at the start of every path.
        tops = {path.partition("/")[0] + "/" for path in entries}
        top = tops.pop() if len(tops) == 1 else ""
        files = {
            path.removeprefix(top): VaultFile(entry.file_size, partial(_open_entry, archive, entry))
            for path, entry in entries.items()
        }
        return cls(files, limits.max_media_bytes(archive_bytes))

    def text_of(self, path: str) -> str:
        """Raise UnicodeDecodeError unless the file is UTF-8."""
        with self.files[path].open() as file:
            content = io.BytesIO(file.read())
        return normalized(io.TextIOWrapper(content, "utf-8-sig").read().replace("\0", ""))

    def find(self, reference: str, linking_path: str) -> str | None:
        """Return the path that a link means: beside its file, from the top, or anywhere by its name."""
        reference = normalized(reference).replace("\\", "/")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(linking_path), reference))
        from_top = posixpath.normpath(reference.removeprefix("@").lstrip("/"))
        for path in (from_top,) if reference.startswith(("@/", "/")) else (beside, from_top):
            if found := path if path in self.files else self._by_folded_path.get(fold(path)):
                return found
        if not (found := self._by_folded_name.get(fold(posixpath.basename(reference)))):
            self.missing.add(from_top)
        return found

    def media_name(self, reference: str, linking_path: str) -> str:
        """Return the name by which a field refers to the file, and add the file to `media`."""
        path = self.find(reference, linking_path)
        name = safe_name(posixpath.basename(path or reference.replace("\\", "/")))
        if path is None or media_kind(path) is None:
            return name
        if (
            self._by_folded_name[fold(posixpath.basename(path))] != path
        ):  # Another folder has such a file too.
            name = with_suffix(name, f"-{hashlib.sha256(path.encode()).hexdigest()[:8]}")
        limits.check_size(f"“{path}”", self.files[path].size, limits.MEDIA_FILE_BYTES)
        self._media[name] = MediaRecord(name, *self.files[path])
        self.used_paths.add(path)
        return name

    def media(self) -> list[MediaRecord]:
        """Return the files that cards have referred to."""
        total = sum(each.size for each in self._media.values())
        limits.check_size("The unpacked media", total, self._max_media_bytes)
        return list(self._media.values())


def _path_of(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if entry.create_system == _UNIX and not entry.flag_bits & _UTF8_FLAG:
        name = name.encode("cp437").decode(errors="replace")  # macOS writes UTF-8, and does not say so.
    return normalized(UNSTORABLE.sub("", name)).replace("\\", "/").removeprefix("./")


@contextmanager
def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with as_bad_file(), archive.open(entry) as file:
        yield file

"""Reads the ZIP container of `.apkg` and `.colpkg` files, in all three versions of its layout."""

import io
import json
import shutil
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from zstandard import ZstdDecompressor

from collection.formats import limits
from collection.formats.anki.protobuf import Message
from collection.formats.read_errors import DAMAGED_MESSAGE, as_bad_file
from collection.formats.records import BadFile, MediaRecord
from collection.formats.warnings import Warnings
from core.text.characters import normalized

SQLITE_MAGIC = b"SQLite format 3\0"
# This maps each layout version to its database file. Packages of versions 2 and 3 also contain a dummy
# `collection.anki2`, whose only note asks the user to upgrade Anki.
DATABASES = {1: "collection.anki2", 2: "collection.anki21", 3: "collection.anki21b"}
_BAD_MEDIA_LIST = (
    "The package’s list of media, its file “media”, is damaged. Export it again, then import the new file."
)


class _SizeLimitedStream(io.RawIOBase):
    """A stream that raises BadFile once it has produced more than `size` bytes.

    The zstd frames in a package do not state their unpacked size, so the size cannot be checked in advance.
    """

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream, self._left = stream, size

    def readinto(self, buffer: Any) -> int:
        with as_bad_file():
            block = self._stream.read(min(len(buffer), self._left + 1))
        self._left -= len(block)
        if self._left < 0:
            raise BadFile(
                "Part of this package is too large when unpacked. Export it again, then import the new file."
            )
        buffer[: len(block)] = block
        return len(block)

    def readable(self) -> bool:
        return True


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._members = archive, archive.NameToInfo
        with as_bad_file():
            version = max((v for v, name in DATABASES.items() if name in self._members), default=0)
            if "meta" in self._members:
                version = Message(archive.open("meta").read(1000)).integer(1) or version
        if version not in DATABASES:
            raise BadFile(
                f"This package is from a newer Anki than srsweb can read (layout {version}). "
                "Export it again with “Support older Anki versions” ticked."
            )
        self._database, self._zstd = DATABASES[version], version == 3

    def extract_database(self, target: Path) -> None:
        with self._open(self._database, limits.DATABASE_BYTES) as source, target.open("wb") as copy:
            header = source.read(100)
            if not header.startswith(SQLITE_MAGIC):
                raise BadFile(DAMAGED_MESSAGE)
            page_size, pages = int.from_bytes(header[16:18]), int.from_bytes(header[28:32])
            size = max(
                pages * (65_536 if page_size == 1 else page_size), self._members[self._database].file_size
            )
            limits.check_size("The unpacked collection", size, limits.DATABASE_BYTES)
            copy.write(header)
            shutil.copyfileobj(source, copy, limits.MB)

    def media(self, warnings: Warnings) -> list[MediaRecord]:
        records = []
        for member, name, size in self._media_map():
            name = normalized(name)
            if not is_plain_file_name(name):
                warnings.count(
                    "Pictures or sounds left out because their file names cannot be used", ascii(name)
                )
            elif member not in self._members:
                warnings.count("Pictures or sounds that the package lists but does not contain", name)
            else:
                size = self._members[member].file_size if size is None else size
                limits.check_size(f"The media file “{name}”", size, limits.MEDIA_FILE_BYTES)
                records.append(MediaRecord(name, size, partial(self._open, member, size)))
        packed = sum(entry.compress_size for entry in self._archive.filelist)
        limits.check_size("The unpacked media", sum(r.size for r in records), limits.max_media_bytes(packed))
        return records

    def _media_map(self) -> list[tuple[str, str, int | None]]:
        """Return each media file's ZIP member name, file name and size. The size is None if not stated."""
        if "media" not in self._members:
            return []
        with self._open("media", 2 * limits.PACKAGE_INDEX_BYTES) as stream, as_bad_file(_BAD_MEDIA_LIST):
            if not self._zstd:
                return [
                    (member, str(name), None) for member, name in json.loads(stream.read() or "{}").items()
                ]
            entries = Message(stream.read()).messages(1)
            return [
                (str(index), entry.text(1), max(0, entry.integer(2))) for index, entry in enumerate(entries)
            ]

    @contextmanager
    def _open(self, member: str, size: int) -> Iterator[IO[bytes]]:
        with as_bad_file():
            raw = self._archive.open(member)
        with raw:
            stream = ZstdDecompressor().stream_reader(raw, read_across_frames=True) if self._zstd else raw
            yield io.BufferedReader(_SizeLimitedStream(stream, size))


def is_plain_file_name(name: str) -> bool:
    return (
        0 < len(name) <= limits.MEDIA_NAME_LENGTH
        and name not in (".", "..")
        and not any(c in "/\\" or unicodedata.category(c) in ("Cc", "Cs") for c in name)
    )

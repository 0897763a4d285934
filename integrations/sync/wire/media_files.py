"""The names that Anki allows for media files, and the ZIP files in which media travel."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from collection.formats.anki.package import is_plain_file_name
from collection.formats.archives import open_zip
from collection.formats.read_errors import as_bad_file
from core.text.characters import normalized
from core.text.media_names import safe_name
from integrations.sync.wire import limits
from integrations.sync.wire.errors import BadRequest, TooLarge

_INDEX, _INDEX_BYTES = "_meta", 50 * 1024


def is_safe_name(name: str) -> bool:
    """A device would rename any other file, and delete the original on the server."""
    return name == safe_name(name)


@contextmanager
def open_changes(path: Path) -> Iterator[Iterator[tuple[str, bytes | None]]]:
    """Check a device's ZIP file. Then give each name with its content, or with None if it was deleted."""
    with open_zip(path) as archive:
        with as_bad_file():
            if archive.getinfo(_INDEX).file_size > _INDEX_BYTES:
                raise TooLarge("The list of files is too large.")
            changes = [(name, member) for name, member in json.loads(archive.read(_INDEX))]
            sizes = [archive.getinfo(member).file_size for _, member in changes if member]
        if len(changes) > limits.MEDIA_ZIP_FILES or sum(sizes) > limits.MEDIA_ZIP_BYTES:
            raise TooLarge("The ZIP file holds too many files, or too many bytes.")
        for name, _ in changes:
            if not (isinstance(name, str) and is_plain_file_name(name) and name == normalized(name)):
                raise BadRequest("A file name cannot be used.")
        if not all(sizes):
            raise BadRequest("A file is empty.")
        yield ((name, _content(archive, member) if member else None) for name, member in changes)


def _content(archive: ZipFile, member: str) -> bytes:
    with as_bad_file(), archive.open(member) as stream:
        return stream.read(archive.getinfo(member).file_size)  # This unpacks no more than the stated size.


def pack(files: Iterable[tuple[str, bytes]]) -> bytes:
    packed, names = BytesIO(), {}
    with ZipFile(packed, "w") as archive:
        for number, (name, content) in enumerate(files):
            archive.writestr(str(number), content)
            names[number] = name
        archive.writestr(_INDEX, json.dumps(names))
    return packed.getvalue()

"""Opens a ZIP that anyone may have made."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from collection.formats import limits
from collection.formats.damage import DAMAGED, reading
from collection.formats.records import BadFile

ZIP_MAGIC = b"PK\3\4"


class _BoundedIndex(io.BufferedReader):
    """ZipFile takes in the whole index with one read, before we can count its entries."""

    def read(self, size: int | None = -1) -> bytes:
        limits.check_size("The package’s list of entries", size or 0, limits.PACKAGE_INDEX_BYTES)
        return super().read(size)


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with _BoundedIndex(io.FileIO(path)) as file:
        with reading():
            archive = zipfile.ZipFile(file)
        limits.check_count("entries", len(archive.filelist), limits.PACKAGE_ENTRIES)
        if any(e.header_offset < 0 or e.compress_type == zipfile.ZIP_BZIP2 for e in archive.filelist):
            raise BadFile(DAMAGED)  # Reading these would raise OSError, as if our disk had failed.
        yield archive

"""Opens untrusted ZIP files within the import limits."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from collection.formats import limits
from collection.formats.read_errors import DAMAGED_MESSAGE, as_bad_file
from collection.formats.records import BadFile

ZIP_MAGIC = b"PK\3\4"


class _SizeLimitedReader(io.BufferedReader):
    """A file that refuses any single read larger than `limits.PACKAGE_INDEX_BYTES`.

    ZipFile loads the archive's whole index in one read, before the number of entries can be checked.
    """

    def read(self, size: int | None = -1) -> bytes:
        limits.check_size("The package’s list of entries", size or 0, limits.PACKAGE_INDEX_BYTES)
        return super().read(size)


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with _SizeLimitedReader(io.FileIO(path)) as file:
        with as_bad_file():
            archive = zipfile.ZipFile(file)
        limits.check_count("entries", len(archive.filelist), limits.PACKAGE_ENTRIES)
        if any(e.header_offset < 0 or e.compress_type == zipfile.ZIP_BZIP2 for e in archive.filelist):
            # Reading such an entry would raise OSError, which looks like a failure of the server's disk.
            raise BadFile(DAMAGED_MESSAGE)
        yield archive

import lzma
import sqlite3
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from google.protobuf.message import DecodeError
from zstandard import ZstdError

from collection.formats.records import BadFile

DAMAGED = "This file is damaged or cut off. Export it again and retry."

# Each layer of a package fails in its own way, and JSON of the wrong shape in nearly every way.
_CONTAINER_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, ZstdError, EOFError, RuntimeError)
_CONTENT_ERRORS = (sqlite3.DatabaseError, DecodeError, struct.error)
_SHAPE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


@contextmanager
def reading() -> Iterator[None]:
    """Whatever goes wrong in reading someone's file becomes one plain message."""
    try:
        yield
    except (*_CONTAINER_ERRORS, *_CONTENT_ERRORS, *_SHAPE_ERRORS) as error:
        raise BadFile(DAMAGED) from error

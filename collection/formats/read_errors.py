"""Turns the errors that a corrupt file can cause into one message for the user."""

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

DAMAGED_MESSAGE = "This file is damaged or cut off. Export it again, then import the new file."

# Each library that decodes part of a package has its own exceptions. JSON with an unexpected structure can
# raise almost any built-in exception.
_CONTAINER_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, ZstdError, EOFError, RuntimeError)
_CONTENT_ERRORS = (sqlite3.DatabaseError, DecodeError, struct.error)
_SHAPE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


@contextmanager
def as_bad_file(message: str = DAMAGED_MESSAGE) -> Iterator[None]:
    """Raise BadFile in place of any error that a corrupt file causes inside the block."""
    try:
        yield
    except (*_CONTAINER_ERRORS, *_CONTENT_ERRORS, *_SHAPE_ERRORS) as error:
        raise BadFile(message) from error

"""Lets a test act, or stop the process, between two chunks of bulk work."""

from contextlib import contextmanager
from itertools import count
from unittest import mock

from core.undo import recording
from core.writes.chunks import Chunks


class Killed(BaseException):
    """Stands for `kill -9`. It is not an `Exception`, so the product does not handle it."""


def kill():
    raise Killed


@contextmanager
def before_chunk(number, action, *, rows_per_chunk=5):
    """Call `action` once, just before the chunk with this number is written. The first has number 0."""
    numbers, writing = count(), Chunks.writing

    def interrupted(chunks):
        if next(numbers) == number:
            action()
        return writing(chunks)

    with (
        mock.patch.object(Chunks, "writing", interrupted),
        mock.patch.object(recording, "_ROWS_PER_CHUNK", rows_per_chunk),
    ):
        yield

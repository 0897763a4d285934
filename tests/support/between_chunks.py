"""Lets a test act, or stop the process, between two chunks of bulk work."""

from contextlib import contextmanager
from itertools import count
from unittest import mock

from core.jobs.running import Paused, run_job
from core.models import Job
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


def run_one_chunk_at_a_time(job_id, *, chunks=1):
    """Yield after each attempt that was stopped, so that the test can act while the job is half done."""
    real_writing, committed = Chunks.writing, []

    @contextmanager
    def writing(self):
        if len(committed) >= chunks:
            raise Paused
        with real_writing(self) as writer:
            yield writer
        committed.append(True)

    for _ in range(200):
        committed.clear()
        with mock.patch.object(Chunks, "writing", writing):
            run_job(job_id)
        if Job.objects.get(pk=job_id).is_finished:
            return
        yield
    raise AssertionError("The job makes no progress.")

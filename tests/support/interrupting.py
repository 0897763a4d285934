"""Runs a job as if its worker were killed between any two of its transactions."""

from contextlib import contextmanager
from unittest import mock

from core.jobs.running import Paused, run_job
from core.models import Job
from core.writes.chunks import Chunks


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

import os
from types import SimpleNamespace

import pytest
from django.db import connection
from pytest import approx

from core.writes import chunks, pacing
from core.writes.chunks import Chunks
from core.writes.writer import writing


@pytest.fixture
def watch(monkeypatch, settings, tmp_path):
    """Stands in for `time`: it moves only when it is told to, and notes each rest."""
    settings.DATA_DIR = tmp_path
    watch = SimpleNamespace(now=1000.0, rests=[])
    watch.time = watch.monotonic = lambda: watch.now
    watch.sleep = watch.rests.append
    monkeypatch.setattr(chunks, "time", watch)
    monkeypatch.setattr(pacing, "time", watch)
    return watch


def write(writer, watch, seconds):
    with writer.writing():
        watch.now += seconds


def test_on_sqlite_bulk_work_hurries_until_somebody_else_writes(alice, bob, watch):
    writer = Chunks(alice.user)

    def sizes(chunks):
        return [(writer.size(100), write(writer, watch, 0.02))[0] for _ in range(chunks)]

    if connection.vendor != "sqlite":
        assert (sizes(3), watch.rests) == ([100, 100, 100], [])
        return
    assert (sizes(5), watch.rests[-1]) == ([100, 200, 400, 800, 800], approx(0.002))
    with writing(bob.user):
        pass
    assert (sizes(2), watch.rests[-1]) == ([100, 100], approx(0.02))
    os.utime(pacing.last_writer_file(), (0, watch.now - 61))
    assert (sizes(1), watch.rests[-1]) == ([200], approx(0.002))


def test_slow_chunks_get_smaller_and_lose_no_item(alice, watch):
    writer, batches = Chunks(alice.user), []
    for _, batch in writer.batches(range(155), 100):
        batches.append(batch)
        write(writer, watch, 60)

    assert [len(batch) for batch in batches] == [100, 10, 10, 10, 10, 10, 5]
    assert [item for batch in batches for item in batch] == list(range(155))

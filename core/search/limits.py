"""Keeps one learner's searches from occupying the server: each has a deadline, and only a few run at once."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import OperationalError, connection
from filelock import BaseFileLock, FileLock, Timeout

MAX_SECONDS = 10
# Every web process has more threads than this, so some are always left for other learners.
MAX_AT_ONCE = 3
_WAIT_FOR_SLOT_S = 0.5


class TooManySearches(Exception):
    pass


class Deadline:
    def __init__(self) -> None:
        self._end = time.monotonic() + MAX_SECONDS

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def check(self) -> None:
        if self.seconds_left <= 0:
            raise TimeoutError

    @contextmanager
    def interrupting_queries(self) -> Iterator[None]:
        """Interrupt any query of the block that is running after the deadline, and raise TimeoutError."""
        connection.ensure_connection()
        driver, finished = connection.connection, threading.Event()
        interrupt = driver.interrupt if connection.vendor == "sqlite" else driver.cancel

        def watch() -> None:
            # An interruption between two queries has no effect, so it is repeated.
            while not finished.wait(max(self.seconds_left, 0.05)):
                interrupt()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        except OperationalError:
            self.check()
            raise
        finally:
            finished.set()
            watcher.join()


@contextmanager
def search_slot(user_id: int) -> Iterator[None]:
    """Hold one of the learner's `MAX_AT_ONCE` slots, which all processes of the site share."""
    lock = _acquire_slot(user_id)
    try:
        yield
    finally:
        lock.release()


def _acquire_slot(user_id: int) -> BaseFileLock:
    folder = settings.DATA_DIR / "searches"
    locks = [FileLock(folder / f"{user_id}-{slot}.lock") for slot in range(MAX_AT_ONCE)]
    # A waiting search occupies a thread too. After one has waited in vain, this file tells the following
    # ones not to wait, until a slot has become free.
    refused = folder / f"{user_id}.refused"
    give_up_at = time.monotonic() + _WAIT_FOR_SLOT_S
    while True:
        for lock in locks:
            with suppress(Timeout):
                lock.acquire(blocking=False)
                refused.unlink(missing_ok=True)
                return lock
        if refused.exists() or time.monotonic() > give_up_at:
            refused.touch()
            raise TooManySearches
        time.sleep(0.01)

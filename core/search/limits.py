"""Keeps one learner's searches from occupying the server: each has a deadline, and only a few run at once."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import OperationalError, connection
from filelock import BaseFileLock, FileLock, Timeout

MAX_SECONDS = 10
# `srsweb serve` has more than twice this many threads, so some are always left for other learners.
MAX_AT_ONCE = 3
_WAIT_FOR_SLOT_S = 0.5


class TooManySearches(Exception):
    pass


class Deadline:
    def __init__(self, extra_s: float = 0) -> None:
        self.seconds = MAX_SECONDS + extra_s
        self._end = time.monotonic() + self.seconds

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
    """Hold one of the learner's `MAX_AT_ONCE` slots, which all processes of the site share.

    A waiting search occupies a thread too, so only as many again may wait.
    """
    with (
        _one_of(f"{user_id}-admitted", 2 * MAX_AT_ONCE, wait_s=0),
        _one_of(f"{user_id}-running", MAX_AT_ONCE, wait_s=_WAIT_FOR_SLOT_S),
    ):
        yield


@contextmanager
def _one_of(name: str, count: int, *, wait_s: float) -> Iterator[None]:
    locks = [FileLock(settings.DATA_DIR / "searches" / f"{name}-{slot}.lock") for slot in range(count)]
    give_up_at = time.monotonic() + wait_s
    while not (held := next(filter(_try_to_acquire, locks), None)):
        if time.monotonic() >= give_up_at:
            raise TooManySearches
        time.sleep(0.01)
    try:
        yield
    finally:
        held.release()


def _try_to_acquire(lock: BaseFileLock) -> bool:
    with suppress(Timeout):
        lock.acquire(blocking=False)
    return lock.is_locked

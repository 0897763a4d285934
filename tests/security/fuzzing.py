"""Seeded input for parsers, and a watchdog."""

import os
import signal
from contextlib import contextmanager
from random import Random

import pytest

EFFORT = int(os.environ.get("SRSWEB_TEST_FUZZ_EFFORT", "1"))  # So many times as many cases.
_PATIENCE_S = 30


@contextmanager
def watchdog():
    """It counts this process's CPU time, so a busy machine cannot set it off."""
    before = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("It hangs."))
    signal.setitimer(signal.ITIMER_VIRTUAL, _PATIENCE_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def fuzz(check, cases):
    """Calls `check` with one generator for each seed."""
    for seed in range(cases * EFFORT):
        try:
            with watchdog():
                check(Random(seed))
        except BaseException as error:
            error.add_note(f"With seed {seed}.")
            raise


def jumble(chance, pieces, most=12):
    """Some pieces in any order. Now and then one is repeated, which nests it or makes it long."""
    chosen = chance.choices(pieces, k=chance.randint(0, most))
    return "".join(piece * chance.choices([1, 3, 25, 1200], [200, 10, 4, 1])[0] for piece in chosen)

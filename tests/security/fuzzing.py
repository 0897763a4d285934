"""Helpers for fuzz tests: seeded random input for parsers, and a watchdog that detects hangs."""

import os
import signal
from contextlib import contextmanager
from random import Random

import pytest

# The number of cases in each fuzz test is multiplied by this factor.
EFFORT = int(os.environ.get("SRSWEB_TEST_FUZZ_EFFORT", "1"))
_CPU_LIMIT_S = 30


@contextmanager
def watchdog():
    """Fail the test if the block uses too much CPU time.

    Wall time is not used, because the machine may be busy.
    """
    before = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("It hangs."))
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_LIMIT_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def fuzz(check, cases):
    """Call `check` under the watchdog `cases * EFFORT` times, each time with a newly seeded `Random`."""
    for seed in range(cases * EFFORT):
        try:
            with watchdog():
                check(Random(seed))
        except BaseException as error:
            error.add_note(f"With seed {seed}.")
            raise


def random_text(rng, pieces, most=12):
    """Join up to `most` random pieces.

    A piece is sometimes repeated, to produce deep nesting or long input.
    """
    chosen = rng.choices(pieces, k=rng.randint(0, most))
    return "".join(piece * rng.choices([1, 3, 25, 1200], [200, 10, 4, 1])[0] for piece in chosen)

"""Checks that a scheduler's intervals respond sensibly to the answer buttons."""

from collections.abc import Iterator
from itertools import pairwise

from scheduling.memory.curves import LONGEST_DAYS
from scheduling.memory.paths import AGAIN, EASY, GOOD, HARD, LEARNT, PASSED, Day, Path, Walker

MAX_SAME_DAY_RATIO = 1.5
_NEW: Path = ()
_PASTS: tuple[Path, ...] = ((LEARNT,), (LEARNT, PASSED), (Day((EASY,)),), (Day((AGAIN, GOOD, GOOD)),))


def first_fault(walker: Walker) -> str | None:
    """Return a clause that describes the first check that fails, or None if all pass."""
    return next(_faults(walker), None)


def _faults(walker: Walker) -> Iterator[str]:
    def interval(past: Path, *ratings: int) -> int:
        return walker.intervals([*past, Day(ratings)])[-1]

    for past in (_NEW, *_PASTS):
        for passes in ((GOOD,) if past else (GOOD, GOOD), (EASY,)):
            usual = interval(past, *passes)
            if interval(past, AGAIN, *passes) > usual:
                yield "pressing Again first would make a card come back later"
            longest = MAX_SAME_DAY_RATIO * usual + 1  # The extra day allows for rounding.
            for further in ((GOOD, GOOD, GOOD), (EASY, EASY, EASY), (AGAIN, GOOD)):
                if interval(past, *passes, *further) > longest:
                    yield "answering a card again on the same day would make it come back much later"
    for past in _PASTS:
        states = walker.states([*past, *[Day((HARD,))] * 3])[len(past) - 1 :]
        days = [walker.scheduler.days_until(state, 0.9) for state in states]
        # Below one day the card waits longer than its interval, and at the longest it cannot grow.
        if any(later <= earlier for earlier, later in pairwise(days) if 1 <= earlier < LONGEST_DAYS / 2):
            yield "the time between reviews would never grow if you kept pressing Hard"

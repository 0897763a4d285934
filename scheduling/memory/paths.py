"""Follows an imaginary new card through given answers, to see which intervals a scheduler hands out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.basics.days import DAY_MS
from core.vocabulary import Phase, Rating
from scheduling.memory.context import formulas, records
from scheduling.memory.curves import Correction
from scheduling.memory.history import Floats
from scheduling.memory.scheduler import MemoryState, Scheduler

AGAIN, HARD, GOOD, EASY = Rating
STEP_MS = 600_000
_LEARNING_STEPS, _RELEARNING_STEPS = 2, 1


class Day(NamedTuple):
    """The answers to a card on one day, ten minutes apart, after `lateness` times its interval."""

    ratings: tuple[int, ...]
    lateness: int = 1


Path = Sequence[Day]

LEARNT, PASSED, LAPSED = Day((GOOD, GOOD)), Day((GOOD,)), Day((AGAIN, GOOD))
USUAL_PATHS: dict[str, Path] = {
    "Good each time": (LEARNT, PASSED, PASSED, PASSED),
    "Easy first, then Good": (Day((EASY,)), PASSED, PASSED, PASSED),
    "Again first, then Good": (Day((AGAIN, GOOD, GOOD)), PASSED, PASSED, PASSED),
    "Good, Good, then Again": (LEARNT, PASSED, LAPSED, PASSED),
    "Good, Good, then Good after three times the interval": (
        LEARNT,
        PASSED,
        Day((GOOD,), lateness=3),
        PASSED,
    ),
}


class Walker(NamedTuple):
    """A scheduler, with the learner's coefficients of the `context` model if they have any."""

    scheduler: Scheduler
    coefficients: Floats | None = None

    def states(self, path: Path, retention: float = 0.9) -> list[MemoryState]:
        """Return the card's memory state at the end of each day of the path."""
        found: list[MemoryState] = []
        state, day, record = None, 0, np.zeros(1, records.CARD)[0]
        for ratings, lateness in path:
            day += lateness * self.interval(state, retention) if state else 0
            phase, steps_left = (Phase.REVIEW, 0) if state else (Phase.NEW, _LEARNING_STEPS)
            for number, rating in enumerate(ratings):
                state = self._after(state, record, rating, day * DAY_MS + number * STEP_MS, phase)
                phase, steps_left = _next_phase(phase, steps_left, rating)
            assert state
            found.append(state)
        return found

    def intervals(self, path: Path, retention: float = 0.9) -> list[int]:
        """Return the interval after each day of the path, without fuzz."""
        return [self.interval(state, retention) for state in self.states(path, retention)]

    def interval(self, state: MemoryState, retention: float) -> int:
        return max(1, round(self.scheduler.days_until(state, retention)))

    def _after(
        self, before: MemoryState | None, record: np.void, rating: int, at_ms: int, phase: Phase
    ) -> MemoryState:
        after = self.scheduler.after(before, rating, at_ms, at_ms // DAY_MS, phase)
        if self.coefficients is None:
            return after
        if (moment := self.scheduler.moment_answered(before, after, rating, phase)).is_repeat:
            return after
        formulas.record_own_answer(record, moment, rating, 0.0)
        formulas.set_correction(record, self.coefficients, moment, rating)
        return self.scheduler.corrected(after, Correction.of(record["correction"].tolist()))


def _next_phase(phase: Phase, steps_left: int, rating: int) -> tuple[Phase, int]:
    """Return the phase and the steps left after an answer, under the default steps."""
    is_learning = phase in (Phase.NEW, Phase.LEARNING)
    if rating == AGAIN:
        steps_left = _LEARNING_STEPS if is_learning else _RELEARNING_STEPS
    elif rating == GOOD:
        steps_left -= 1
    if rating == EASY or steps_left <= 0:
        return Phase.REVIEW, 0
    return Phase.LEARNING if is_learning else Phase.RELEARNING, steps_left

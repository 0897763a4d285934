"""Which buttons a learner presses, and how long each takes."""

from typing import NamedTuple

import numpy as np

from core.vocabulary import Phase
from scheduling.memory.history import Floats, History, Mask

LEARNING, REVIEW, RELEARNING = range(3)
_PRIOR_ANSWERS = 50
_LONGEST_MS = 20 * 60_000
_RECENT_ANSWERS = 20_000  # Habits change.


class Habits(NamedTuple):
    """The last axis is the rating."""

    first: Floats
    passing: Floats  # Of a review that is recalled, so the chance of Again is 0.
    steps: Floats  # By learning or relearning, and by the rating before: Again, Hard or Good.
    seconds: Floats  # By `LEARNING`, `REVIEW` and `RELEARNING`.


# The figures of fsrs-rs 6.6.
TYPICAL = Habits(
    np.array([0.24, 0.094, 0.495, 0.171]),
    np.array([0, 0.224, 0.631, 0.145]),
    np.array(
        [
            [
                [0.3686, 0.0628, 0.5108, 0.0577],
                [0.0442, 0.4553, 0.4457, 0.0549],
                [0.0519, 0.047, 0.8462, 0.055],
            ],
            [
                [0.2157, 0.0643, 0.6595, 0.0604],
                [0.05, 0.4638, 0.4475, 0.0387],
                [0.1057, 0.1434, 0.7266, 0.0244],
            ],
        ]
    ),
    np.array([[19.58, 18.79, 13.78, 10.71], [19.38, 17.59, 12.38, 8.94], [16.44, 15.25, 12.32, 8.03]]),
)


def habits_of(history: History) -> Habits:
    """The typical ones count as fifty answers."""
    recent, rating = history.turn >= len(history) - _RECENT_ANSWERS, history.rating - 1
    in_steps, before = ~history.is_first & (history.elapsed_days == 0), np.roll(rating, 1)
    relearning = in_steps & (history.phase != Phase.LEARNING)
    kinds = (history.is_first | (in_steps & ~relearning), history.elapsed_days > 0, relearning)
    timed = recent & (history.duration_ms > 0) & (history.duration_ms < _LONGEST_MS)

    def shares(rows: Mask, typical: Floats) -> Floats:
        counts = np.bincount(rating[rows & recent], minlength=4) + _PRIOR_ANSWERS * typical
        return np.asarray(counts / counts.sum())

    def total(rows: Mask, values: Floats | None = None) -> Floats:
        return np.bincount(rating[rows], None if values is None else values[rows], minlength=4).astype(float)

    # A button that is seldom pressed is taken to be as much faster than typical as the others are.
    spent = np.array([total(kind & timed, history.duration_ms / 1000) for kind in kinds])
    counts = np.array([total(kind & timed) for kind in kinds])
    prior_s = _PRIOR_ANSWERS * TYPICAL.seconds.mean()
    pace = (spent.sum() + prior_s) / ((counts * TYPICAL.seconds).sum() + prior_s)
    return Habits(
        shares(history.is_first, TYPICAL.first),
        shares(kinds[REVIEW] & history.recalled, TYPICAL.passing),
        np.array(
            [
                [shares(rows & (before == last), typical[last]) for last in range(3)]
                for rows, typical in zip((in_steps & ~relearning, relearning), TYPICAL.steps, strict=True)
            ]
        ),
        (spent + _PRIOR_ANSWERS * pace * TYPICAL.seconds) / (counts + _PRIOR_ANSWERS),
    )

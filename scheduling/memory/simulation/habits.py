"""Estimates how often a learner presses each button, and how long the answers take."""

from typing import NamedTuple

import numpy as np

from core.vocabulary import Phase
from scheduling.memory.history import Floats, History, Mask

LEARNING, REVIEW, RELEARNING = range(3)
_PRIOR_ANSWERS = 50
_LONGEST_MS = 20 * 60_000
_RECENT_ANSWERS = 20_000  # Only the most recent answers are used, because habits change.


class Habits(NamedTuple):
    """A learner's rating probabilities and answer times. The last axis of every array is the rating."""

    # These are the probabilities for a new card's first answer.
    first: Floats
    # These are the probabilities for a review that is recalled, so Again has the probability 0.
    passing: Floats
    # These are the probabilities during learning steps. The first axis is learning or relearning, and the
    # second is the previous rating: Again, Hard or Good.
    steps: Floats
    # These are the mean answer times. The first axis is `LEARNING`, `REVIEW` or `RELEARNING`.
    seconds: Floats


# These values come from fsrs-rs 6.6.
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
    """Estimate a learner's habits from their history. `TYPICAL` is the prior, and counts as 50 answers."""
    recent, rating = history.time_rank >= len(history) - _RECENT_ANSWERS, history.rating - 1
    in_steps, before = ~history.is_first & (history.elapsed_days == 0), np.roll(rating, 1)
    relearning = in_steps & (history.phase != Phase.LEARNING)
    kinds = (history.is_first | (in_steps & ~relearning), history.elapsed_days > 0, relearning)
    timed = recent & (history.duration_ms > 0) & (history.duration_ms < _LONGEST_MS)

    def shares(rows: Mask, typical: Floats) -> Floats:
        counts = np.bincount(rating[rows & recent], minlength=4) + _PRIOR_ANSWERS * typical
        return np.asarray(counts / counts.sum())

    def total(rows: Mask, values: Floats | None = None) -> Floats:
        return np.bincount(rating[rows], None if values is None else values[rows], minlength=4).astype(float)

    # The prior answer times are scaled by the learner's overall speed, so a rarely used button is assumed to
    # be as much faster or slower than typical as the other buttons are.
    spent = np.array([total(kind & timed, history.duration_ms / 1000) for kind in kinds])
    counts = np.array([total(kind & timed) for kind in kinds])
    prior_s = _PRIOR_ANSWERS * TYPICAL.seconds.mean()
    time_ratio = (spent.sum() + prior_s) / ((counts * TYPICAL.seconds).sum() + prior_s)
    return Habits(
        shares(history.is_first, TYPICAL.first),
        shares(kinds[REVIEW] & history.recalled, TYPICAL.passing),
        np.array(
            [
                [shares(rows & (before == last), typical[last]) for last in range(3)]
                for rows, typical in zip((in_steps & ~relearning, relearning), TYPICAL.steps, strict=True)
            ]
        ),
        (spent + _PRIOR_ANSWERS * time_ratio * TYPICAL.seconds) / (counts + _PRIOR_ANSWERS),
    )

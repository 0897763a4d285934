"""The time-series split that measures accuracy: models train on earlier reviews and predict later ones."""

from typing import NamedTuple

from scheduling.memory.history import Ints

FOLDS = 5
MIN_TARGETS = 120  # Comparing models for one learner needs at least 20 targets in each of the six blocks.


class Fold(NamedTuple):
    train: Ints
    test: Ints


def time_split(targets: Ints) -> list[Fold]:
    """Return five folds over `targets`, which must be in time order. The first sixth is never tested."""
    size = len(targets) // (FOLDS + 1)
    if size == 0:
        return []
    starts = range(len(targets) - FOLDS * size, len(targets), size)
    return [Fold(targets[:start], targets[start : start + size]) for start in starts]

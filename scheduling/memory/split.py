"""The time-series split by which accuracy is measured: train on the past, test on what came next."""

from typing import NamedTuple

from scheduling.memory.history import Ints

FOLDS = 5
MIN_TARGETS = 120  # For a verdict on one learner: twenty in each block.


class Fold(NamedTuple):
    train: Ints
    test: Ints


def time_split(targets: Ints) -> list[Fold]:
    """Five folds over targets in time order. The first sixth is only ever trained on."""
    size = len(targets) // (FOLDS + 1)
    if size == 0:
        return []
    starts = range(len(targets) - FOLDS * size, len(targets), size)
    return [Fold(targets[:start], targets[start : start + size]) for start in starts]

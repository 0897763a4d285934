"""A learner's answers as arrays, the form in which models are fitted and scored."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class History:
    """Parallel arrays with a row for each answer, ordered by card and then by time."""

    review_id: Ints
    card: Ints
    at_ms: Ints
    day: Ints
    rating: Ints
    was_new: Mask  # The card's memory starts afresh with this answer.

    def __len__(self) -> int:
        return len(self.card)

    def select(self, rows: Mask | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def complete(self) -> Self:
        """Each card's answers since it was last new. Cards whose beginning is missing are left out."""
        rows = np.arange(len(self))
        card_number = np.cumsum(np.diff(self.card, prepend=-1) != 0)
        last_start = np.full(len(self) + 1, len(self))
        starts = rows[self.was_new]
        last_start[card_number[starts]] = 0
        np.maximum.at(last_start, card_number[starts], starts)
        return self.select(rows >= last_start[card_number])

    @cached_property
    def is_first(self) -> Mask:
        return np.asarray(self.was_new | (np.diff(self.card, prepend=-1) != 0))

    @cached_property
    def elapsed_days(self) -> Ints:
        return np.where(self.is_first, 0, np.maximum(0, np.diff(self.day, prepend=0)))

    @cached_property
    def recalled(self) -> Mask:
        return self.rating > 1

    @cached_property
    def targets(self) -> Ints:
        """The rows that test long-term memory, a day or more after the last answer, in time order."""
        rows = np.flatnonzero(self.elapsed_days > 0)
        return rows[np.argsort(self.at_ms[rows], kind="stable")]

    def count_before(self, counted: Mask) -> Ints:
        """For each row, how many earlier rows of its card are `counted`."""
        before: Ints = np.cumsum(counted) - counted
        return np.asarray(before - np.maximum.accumulate(np.where(self.is_first, before, 0)))

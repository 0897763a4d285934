"""Packs the answers of many cards end to end into sequences of equal length.

One pass over a card then predicts all its targets, and the fixed shape means that JAX compiles the network
only once.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from scheduling.memory.history import Floats, History, Ints

LENGTH = 128
EMPTY = -1


class PackedCards(NamedTuple):
    """Arrays of shape (steps, sequences). Each step reads one answer and predicts the card's next answer."""

    is_first: Any
    days: Any
    rating: Any
    duration_ms: Any
    next_days: Any
    next_recalled: Any
    sample_weights: Any  # This is the weight of the next answer in the loss.

    @classmethod
    def of(cls, history: History, days: Floats, sample_weights: Floats, rows_by_step: Ints) -> Self:
        read = (history.is_first, days, history.rating, history.duration_ms)
        predicted = (days, history.recalled, sample_weights)
        return cls(
            *(column[rows_by_step].astype(np.float32) for column in read),
            *(
                np.where(rows_by_step == EMPTY, 0, column[rows_by_step + 1]).astype(np.float32)
                for column in predicted
            ),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(columns, axis=1) for columns in zip(*parts, strict=True)))

    @classmethod
    def blank(cls) -> Self:
        return cls(*np.ones((len(cls._fields), 1, 1), np.float32))

    @property
    def width(self) -> int:
        return int(self.days.shape[1])

    def take(self, sequences: Ints) -> Self:
        return type(self)(*(column[:, sequences] for column in self))

    def pieces(self, width: int) -> Iterator[Self]:
        """Yield chunks of `width` sequences. The last chunk is padded with sequences of sample weight 0."""
        for start in range(0, self.width, width):
            sequences = np.arange(start, start + width)
            piece = self.take(sequences % self.width)
            yield piece._replace(sample_weights=piece.sample_weights * (sequences < self.width))


def pack_rows(history: History) -> Ints:
    """Return the history row at each step of each sequence, or EMPTY for padding.

    A card's last answer is left out, because there is no later answer to predict.
    """
    starts = np.flatnonzero(history.is_first)
    sizes = np.diff(starts, append=len(history)) - 1
    length = LENGTH * max(1, -(-int(sizes.max(initial=0)) // LENGTH))
    offsets, end = [], 0
    for size in sizes.tolist():
        if size > (room := length - end % length):
            end += room
        offsets.append(end)
        end += size
    rows = np.flatnonzero(~history.is_first) - 1
    rows_by_step = np.full(-(-end // length) * length, EMPTY)
    rows_by_step[np.repeat(offsets, sizes) + history.position[rows]] = rows
    return rows_by_step.reshape(-1, length).T

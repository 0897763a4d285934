"""Cards laid end to end in lanes of one length. Each is read once for all its targets, in a shape that
is compiled once."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from scheduling.memory.history import Floats, History, Ints

LENGTH = 128
EMPTY = -1


class Lanes(NamedTuple):
    """Arrays of steps by lanes. A step reads one answer and predicts the card's next."""

    is_first: Any
    days: Any
    rating: Any
    duration_ms: Any
    next_days: Any
    next_recalled: Any
    sample_weights: Any  # Of the next answer in the loss.

    @classmethod
    def of(cls, history: History, days: Floats, sample_weights: Floats, places: Ints) -> Self:
        read = (history.is_first, days, history.rating, history.duration_ms)
        predicted = (days, history.recalled, sample_weights)
        return cls(
            *(column[places].astype(np.float32) for column in read),
            *(np.where(places == EMPTY, 0, column[places + 1]).astype(np.float32) for column in predicted),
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

    def take(self, lanes: Ints) -> Self:
        return type(self)(*(column[:, lanes] for column in self))

    def pieces(self, width: int) -> Iterator[Self]:
        """The last is filled up with lanes that count for nothing."""
        for start in range(0, self.width, width):
            lanes = np.arange(start, start + width)
            piece = self.take(lanes % self.width)
            yield piece._replace(sample_weights=piece.sample_weights * (lanes < self.width))


def packed(history: History) -> Ints:
    """The row at each step of each lane, or EMPTY. A card's last answer has nothing to predict."""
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
    places = np.full(-(-end // length) * length, EMPTY)
    places[np.repeat(offsets, sizes) + history.position[rows]] = rows
    return places.reshape(-1, length).T

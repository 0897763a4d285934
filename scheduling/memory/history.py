"""A learner's answers as arrays, the form in which models are fitted and scored."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.domain.days import DAY_MS
from core.vocabulary import Phase

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

UNKNOWN = -1


@dataclass(frozen=True)
class History:
    """Parallel arrays with a row for each answer. A card's rows stand together, oldest first."""

    review_id: Ints
    card: Ints
    at_ms: Ints
    day: Ints
    rating: Ints
    phase: Ints  # Before the answer. A new card's memory starts afresh.
    duration_ms: Ints  # 0 where it is not known.
    note: Ints
    deck: Ints
    preset: Ints
    clock_ms: Ints  # Gives the card's delays. It is `at_ms`, unless the source tells only order and delays.
    is_outlier: Mask  # Still part of the history, but never a target.

    @classmethod
    def of(cls, **given: ArrayLike) -> Self:
        """From columns in any order of rows. `card`, `at_ms`, `day`, `rating` and `phase` are needed."""
        order = np.lexsort((np.asarray(given["at_ms"]), np.asarray(given["card"])))
        usual = {"review_id": 0, "duration_ms": 0, "note": UNKNOWN, "deck": UNKNOWN, "preset": UNKNOWN}
        columns: dict[str, Any] = {
            name: np.broadcast_to(np.asarray(values, np.int64), len(order))[order]
            for name, values in (usual | given).items()
        }
        return cls(**{"clock_ms": columns["at_ms"], "is_outlier": np.zeros(len(order), bool)} | columns)

    def __len__(self) -> int:
        return len(self.card)

    def select(self, rows: Mask | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def complete(self) -> Self:
        """Each card's answers since it was last new. Cards whose beginning is missing are left out."""
        rows = np.arange(len(self))
        card_number = np.cumsum(self._card_changes)
        last_start = np.full(len(self) + 1, len(self))
        starts = rows[self.phase == Phase.NEW]
        last_start[card_number[starts]] = 0
        np.maximum.at(last_start, card_number[starts], starts)
        return self.select(rows >= last_start[card_number])

    def through(self, row: int) -> Self:
        """All that was known once that answer had been given."""
        return self.select(self.turn <= self.turn[row])

    def blocks(self, size: int) -> Iterator[Ints]:
        """The rows in groups of about `size`, each of whole cards with histories of like length."""
        rows = np.argsort(np.bincount(self.first_row)[self.first_row], kind="stable")
        starts = np.flatnonzero(self.is_first[rows])
        return filter(len, np.split(rows, starts[1:][np.diff(starts // size) > 0]))

    @cached_property
    def _card_changes(self) -> Mask:
        return np.asarray(np.diff(self.card, prepend=self.card[:1] - 1) != 0)

    @cached_property
    def is_first(self) -> Mask:
        return np.asarray((self.phase == Phase.NEW) | self._card_changes)

    @cached_property
    def first_row(self) -> Ints:
        return np.maximum.accumulate(np.where(self.is_first, np.arange(len(self)), 0))

    @cached_property
    def position(self) -> Ints:
        """How many answers of its card came before each row."""
        return np.arange(len(self)) - self.first_row

    @cached_property
    def in_time_order(self) -> Ints:
        rows, row_bits = np.arange(len(self)), len(self).bit_length()
        if int(np.abs(self.at_ms).max(initial=0)).bit_length() + row_bits > 63:
            return np.argsort(self.at_ms, kind="stable")
        # With the row in its low bits, a plain sort gives the same in a fifth of the time.
        return np.asarray(np.sort(self.at_ms << row_bits | rows) & (1 << row_bits) - 1)

    @cached_property
    def turn(self) -> Ints:
        """Each row's place in time order."""
        return np.argsort(self.in_time_order)

    @cached_property
    def elapsed_days(self) -> Ints:
        """Study days since the card's last answer."""
        return np.where(self.is_first, 0, np.maximum(0, np.diff(self.day, prepend=0)))

    @cached_property
    def exact_days(self) -> Floats:
        """The same by the clock, with fractions."""
        return np.where(self.is_first, 0, np.diff(self.clock_ms, prepend=0) / DAY_MS)

    @cached_property
    def recalled(self) -> Mask:
        return self.rating > 1

    @cached_property
    def targets(self) -> Ints:
        """The rows that test long-term memory, a day or more after the last answer, in time order."""
        return self.ordered((self.elapsed_days > 0) & ~self.is_outlier)

    def ordered(self, chosen: Mask) -> Ints:
        return self.in_time_order[chosen[self.in_time_order]]

    def count_before(self, counted: Mask) -> Ints:
        """For each row, how many earlier rows of its card are `counted`."""
        before: Ints = np.cumsum(counted) - counted
        return np.asarray(before - before[self.first_row])

    def steps(self) -> list[Ints]:
        """The rows of every card's first answer, then of every second, and so on. Longer histories lead,
        so each step has the first so many cards of the step before."""
        starts = np.flatnonzero(self.is_first)
        starts = starts[np.argsort(-np.diff(starts, append=len(self)), kind="stable")]
        return [starts[:count] + step for step, count in enumerate(np.bincount(self.position))]

"""A learner's answers as NumPy arrays. Models are fitted and scored on this form."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.basics.days import DAY_MS
from core.vocabulary import Phase

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Texts = NDArray[np.object_]

UNKNOWN = -1


def no_text(rows: int) -> Texts:
    return np.broadcast_to(np.array("", object), rows)


@dataclass(frozen=True)
class History:
    """Parallel arrays with one row for each answer. The rows of a card are adjacent, oldest first."""

    review_id: Ints
    card: Ints
    at_ms: Ints
    day: Ints
    rating: Ints
    phase: Ints  # This is the phase before the answer. The phase NEW resets the card's memory state.
    duration_ms: Ints  # The duration is 0 if it is unknown.
    note: Ints
    deck: Ints
    preset: Ints
    # The exact time between a card's answers is computed from this column. It equals `at_ms`, unless the
    # source has no clock times and gives only the order of the answers and the time between them.
    clock_ms: Ints
    is_outlier: Mask  # An outlier row stays in the history, but is never a target.
    # This is the plain text of the card's note, or empty. Only the benchmark reads it from files.
    text: Texts

    @classmethod
    def of(cls, **given: ArrayLike) -> Self:
        """Build a history from columns whose rows may be in any order.

        The columns `card`, `at_ms`, `day`, `rating` and `phase` are required.
        """
        order = np.lexsort((np.asarray(given["at_ms"]), np.asarray(given["card"])))
        defaults = {"review_id": 0, "duration_ms": 0, "note": UNKNOWN, "deck": UNKNOWN, "preset": UNKNOWN}
        columns: dict[str, Any] = {
            name: np.broadcast_to(np.asarray(values, np.int64), len(order))[order]
            for name, values in (defaults | given).items()
        }
        columns.setdefault("clock_ms", columns["at_ms"])
        return cls(**columns, is_outlier=np.zeros(len(order), bool), text=no_text(len(order)))

    def __len__(self) -> int:
        return len(self.card)

    def select(self, rows: Mask | Ints) -> Self:
        """Return these rows. Columns that share their memory, or repeat one value, go on doing so."""
        if rows.dtype == bool and rows.all():
            return self
        columns = {id(column): column for column in (getattr(self, field.name) for field in fields(self))}
        count = len(self.card[rows])
        selected = {
            key: np.broadcast_to(column[:1], count) if column.strides == (0,) and count else column[rows]
            for key, column in columns.items()
        }
        return type(self)(*(selected[id(getattr(self, field.name))] for field in fields(self)))

    def without_context(self) -> Self:
        """Return the history without the columns that card models ignore, which makes selections smaller."""
        unknown, zero = (np.broadcast_to(value, len(self)) for value in (UNKNOWN, 0))
        return replace(self, note=unknown, deck=unknown, preset=unknown, review_id=zero, duration_ms=zero)

    def complete(self) -> Self:
        """Return each card's answers since it was last new. Omit cards that have no answer as a new card."""
        rows = np.arange(len(self))
        card_number = np.cumsum(self._card_changes)
        last_start = np.full(len(self) + 1, len(self))
        starts = rows[self.phase == Phase.NEW]
        last_start[card_number[starts]] = 0
        np.maximum.at(last_start, card_number[starts], starts)
        return self.select(rows >= last_start[card_number])

    def through(self, row: int) -> Self:
        """Return the history up to and including the answer in `row`, in terms of time."""
        return self.select(self.time_rank <= self.time_rank[row])

    def count_through(self, rows: Ints) -> int:
        """Return the number of answers up to and including the latest of `rows`."""
        return int(self.time_rank[rows].max(initial=-1)) + 1

    def places_in(self, rows: Ints) -> NDArray[np.int32]:
        """Return, for each row of the history, its index in `rows`, or -1 if it is not among them."""
        places = np.full(len(self), -1, np.int32)
        places[rows] = np.arange(len(rows))
        return places

    def blocks(self, size: int, counted: Mask | None = None) -> Iterator[Ints]:
        """Return the rows in groups of about `size`. A group holds whole cards with similar answer counts.

        If `counted` is given, only the rows where it is true count towards the size.
        """
        rows = np.argsort(np.bincount(self.first_row)[self.first_row], kind="stable")
        starts = np.flatnonzero(self.is_first[rows])
        before = starts if counted is None else np.cumsum(counted[rows])[starts]
        return filter(len, np.split(rows, starts[1:][np.diff(before // size) > 0]))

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
        """Return, for each row, the number of earlier answers of the same card."""
        return np.arange(len(self)) - self.first_row

    @cached_property
    def in_time_order(self) -> Ints:
        rows, row_bits = np.arange(len(self)), len(self).bit_length()
        if int(np.abs(self.at_ms).max(initial=0)).bit_length() + row_bits > 63:
            return np.argsort(self.at_ms, kind="stable")
        # Putting the row number in the low bits lets a plain sort give the same order as a stable argsort, in
        # a fifth of the time.
        return np.asarray(np.sort(self.at_ms << row_bits | rows) & (1 << row_bits) - 1)

    @cached_property
    def time_rank(self) -> Ints:
        """Return each row's index in time order."""
        return np.argsort(self.in_time_order)

    @cached_property
    def elapsed_days(self) -> Ints:
        """Return, for each row, the number of study days since the card's previous answer."""
        return np.where(self.is_first, 0, np.maximum(0, np.diff(self.day, prepend=0)))

    @cached_property
    def exact_days(self) -> Floats:
        """Return, for each row, the clock time since the card's previous answer, in fractional days."""
        return np.where(self.is_first, 0, np.diff(self.clock_ms, prepend=0) / DAY_MS)

    @cached_property
    def recalled(self) -> Mask:
        return self.rating > 1

    @cached_property
    def targets(self) -> Ints:
        """Return the rows on which models are scored, in time order.

        A target is an answer that is not an outlier and was given at least one study day after the card's
        previous answer, so it tests long-term memory.
        """
        return self.ordered((self.elapsed_days > 0) & ~self.is_outlier)

    def ordered(self, chosen: Mask) -> Ints:
        """Return the rows where `chosen` is true, in time order."""
        return self.in_time_order[chosen[self.in_time_order]]

    def count_before(self, counted: Mask) -> Ints:
        """Return, for each row, the number of earlier rows of the same card where `counted` is true."""
        before: Ints = np.cumsum(counted) - counted
        return np.asarray(before - before[self.first_row])

    def steps(self) -> list[Ints]:
        """Return the rows of every card's first answer, then those of every second answer, and so on.

        Cards with more answers come first, so the cards of each step are a prefix of those of the step
        before.
        """
        starts = np.flatnonzero(self.is_first)
        starts = starts[np.argsort(-np.diff(starts, append=len(self)), kind="stable")]
        return [starts[:count] + step for step, count in enumerate(np.bincount(self.position))]

"""Computes a reading card's stability from its accesses and the downscale cycles, without the database."""

from collections.abc import Iterator, Sequence
from heapq import merge
from operator import attrgetter
from typing import NamedTuple

from core.basics.days import DAY_MS
from scheduling.memory.models import implicit


class ReadingState(NamedTuple):
    stability: float
    accessed_ms: int
    # This is the time of the last cycle that lowered the stability. It keeps a cycle from being applied
    # twice.
    downscaled_ms: int = 0

    def recall(self, at_ms: int) -> float:
        return float(implicit.recall(self.stability, max(0, at_ms - self.accessed_ms) / DAY_MS))


class Access(NamedTuple):
    at_ms: int
    # This is the site's setting at the time of the access. It is used only for a card's first access.
    initial_stability: float


class Cycle(NamedTuple):
    at_ms: int
    since_ms: int
    factor: float
    floor: float


def timeline(
    start: ReadingState | None, accesses: Sequence[Access], cycles: Sequence[Cycle]
) -> Iterator[tuple[int, ReadingState]]:
    """Yield the time and the new state for each access or cycle that changes the card.

    `accesses` and `cycles` must be sorted oldest first. `scheduling.reading_decks.cycles` applies the same
    downscale rule in SQL.
    """
    state = start
    events: Iterator[Access | Cycle] = merge(accesses, cycles, key=attrgetter("at_ms"))
    for event in events:
        if isinstance(event, Cycle):
            if (
                not state
                or state.accessed_ms >= event.since_ms
                or state.downscaled_ms >= event.at_ms
                or state.stability <= event.floor
            ):
                continue
            state = ReadingState(
                implicit.downscaled(state.stability, event.factor, event.floor),
                state.accessed_ms,
                event.at_ms,
            )
        elif state:
            days = (event.at_ms - state.accessed_ms) / DAY_MS
            state = ReadingState(
                implicit.after_access(state.stability, days), event.at_ms, state.downscaled_ms
            )
        else:
            state = ReadingState(event.initial_stability, event.at_ms)
        yield event.at_ms, state


def state_after(
    start: ReadingState | None, accesses: Sequence[Access], cycles: Sequence[Cycle]
) -> ReadingState | None:
    return [start, *(reading for _, reading in timeline(start, accesses, cycles))][-1]

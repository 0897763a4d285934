"""A reading card's stability through its accesses and the learner's cycles. Pure."""

from collections.abc import Iterator, Sequence
from heapq import merge
from operator import attrgetter
from typing import NamedTuple

from core.domain.days import DAY_MS
from scheduling.memory.models import implicit


class Strength(NamedTuple):
    stability: float
    accessed_ms: int
    downscaled_ms: int = 0  # The last cycle that lowered it, which therefore cannot apply twice.

    def recall(self, at_ms: int) -> float:
        return float(implicit.recall(self.stability, max(0, at_ms - self.accessed_ms) / DAY_MS))


class Access(NamedTuple):
    at_ms: int
    initial_stability: float  # As the site had it then; it counts if this access is the first.


class Cycle(NamedTuple):
    at_ms: int
    since_ms: int
    factor: float
    floor: float


def timeline(
    start: Strength | None, accesses: Sequence[Access], cycles: Sequence[Cycle]
) -> Iterator[tuple[int, Strength]]:
    """Each change with its instant. Both lists are oldest first; `cycles` does the same in SQL."""
    now = start
    events: Iterator[Access | Cycle] = merge(accesses, cycles, key=attrgetter("at_ms"))
    for event in events:
        if isinstance(event, Cycle):
            if (
                not now
                or now.accessed_ms >= event.since_ms
                or now.downscaled_ms >= event.at_ms
                or now.stability <= event.floor
            ):
                continue
            now = Strength(
                implicit.downscaled(now.stability, event.factor, event.floor), now.accessed_ms, event.at_ms
            )
        elif now:
            days = (event.at_ms - now.accessed_ms) / DAY_MS
            now = Strength(implicit.after_access(now.stability, days), event.at_ms, now.downscaled_ms)
        else:
            now = Strength(event.initial_stability, event.at_ms)
        yield event.at_ms, now


def strength_after(
    start: Strength | None, accesses: Sequence[Access], cycles: Sequence[Cycle]
) -> Strength | None:
    return [start, *(strength for _, strength in timeline(start, accesses, cycles))][-1]

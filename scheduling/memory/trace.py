"""One card's memory through time. Answering and replaying take the same step, so they cannot disagree."""

from collections.abc import Iterable
from typing import NamedTuple

from core.days import Day
from core.vocabulary import Phase, ReviewKind
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6


class Trace(NamedTuple):
    """A memory, and when the answer that left it was given."""

    memory: Memory
    at_ms: int
    day: Day

    def days_before(self, day: Day) -> int:
        return max(0, day - self.day)  # Flying west can put today before the last answer's day.


class Event(NamedTuple):
    at_ms: int
    day: Day
    kind: int
    rating: int | None
    phase_before: int | None


def after_answer(model: Fsrs6, trace: Trace | None, rating: int, at_ms: int, day: Day) -> Trace:
    if trace is None:
        return Trace(model.first_memory(rating), at_ms, day)
    return Trace(model.next_memory(trace.memory, rating, trace.days_before(day)), at_ms, day)


def replay(model: Fsrs6, events: Iterable[Event], start: Trace | None = None) -> Trace | None:
    """Fold events, oldest first. `start` stands for everything up to its own instant."""
    trace = start
    for at_ms, day, kind, rating, phase_before in events:
        if start and at_ms <= start.at_ms:
            continue
        if kind == ReviewKind.RESET:
            trace = None
        elif kind == ReviewKind.ANSWER and rating:
            trace = after_answer(model, None if phase_before == Phase.NEW else trace, rating, at_ms, day)
    return trace

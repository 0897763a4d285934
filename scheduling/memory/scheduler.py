"""One card's memory through time. Answering and replaying take the same step, so they cannot disagree."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from core.domain.days import DAY_MS, Day
from core.vocabulary import Phase, ReviewKind, SchedulerName
from scheduling.memory.curves import Blend, Correction
from scheduling.memory.maths import Number, maximum, minimum
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs7 import Fsrs7, Fsrs7Memory

MAX_DEPARTURE = 2  # The factor by which an interval of `context` may lie outside FSRS-6's and FSRS-7's.
# For a learner who seldom forgets, FSRS-7's curve may never reach 90%, though nothing was seen that far out.
MAX_BEYOND_SIX = 3
_SIX_ALONE, _SEVEN_ALONE = Correction(0.0, 1.0, 0.0), Correction(0.0, 0.0, 1.0)


class MemoryState(NamedTuple):
    """What each model remembers of a card, and when the answer that left it was given."""

    fsrs6: Memory
    at_ms: int
    day: Day
    fsrs7: Fsrs7Memory | None = None
    correction: Correction = Correction()

    def days_before(self, day: Number) -> Number:
        return maximum(0, day - self.day)  # Flying west can put today before the last answer's day.

    def exact_days_before(self, at_ms: Number) -> Number:
        return maximum(0, at_ms - self.at_ms) / DAY_MS


class Event(NamedTuple):
    at_ms: int
    day: Day
    kind: int
    rating: int | None
    phase_before: int | None


@dataclass(frozen=True)
class Scheduler:
    """A set of weights. It follows every model that it has weights for; `name` says which one schedules."""

    fsrs6: Fsrs6 = field(default_factory=Fsrs6)
    fsrs7: Fsrs7 | None = None
    name: str = SchedulerName.FSRS_6

    @property
    def counts_whole_days(self) -> bool:
        return self.name == SchedulerName.FSRS_6

    def after(self, state: MemoryState | None, rating: Number, at_ms: Number, day: Number) -> MemoryState:
        fsrs6, fsrs7 = self.fsrs6, self.fsrs7
        if state is None:
            return MemoryState(
                fsrs6.first_memory(rating), at_ms, day, fsrs7.first_memory(rating) if fsrs7 else None
            )
        return MemoryState(
            fsrs6.next_memory(state.fsrs6, rating, state.days_before(day)),
            at_ms,
            day,
            fsrs7.next_memory(self._seven_of(state), rating, state.exact_days_before(at_ms))
            if fsrs7
            else None,
        )

    def after_waiting(self, state: MemoryState, days: Number, rating: Number) -> MemoryState:
        """A supposed answer. The tilt, which only a real one can tell, stays as it is."""
        return self.after(state, rating, state.at_ms + days * DAY_MS, state.day + days)._replace(
            correction=state.correction
        )

    def replay(self, events: Iterable[Event], start: MemoryState | None = None) -> MemoryState | None:
        """Fold events, oldest first. `start` stands for everything up to its own instant."""
        state = start
        for at_ms, day, kind, rating, phase_before in events:
            if start and at_ms <= start.at_ms:
                continue
            if kind == ReviewKind.RESET:
                state = None
            elif kind == ReviewKind.ANSWER and rating:
                state = self.after(None if phase_before == Phase.NEW else state, rating, at_ms, day)
        return state

    def predicted(self, state: MemoryState, at_ms: int, day: Day) -> float:
        """Of an answer at that time. Within a day only FSRS-7 has a curve, so `context` leaves it to that."""
        if self.counts_whole_days:
            return float(self.fsrs6.recall(state.fsrs6, state.days_before(day)))
        if self.fsrs7 and (self.name == SchedulerName.FSRS_7 or not state.days_before(day)):
            return float(self.fsrs7.recall(self._seven_of(state), state.exact_days_before(at_ms)))
        return float(self.recall(state, state.exact_days_before(at_ms)))

    def recall(self, state: MemoryState, days: Number) -> Number:
        return (
            self.fsrs6.recall(state.fsrs6, days) if self.counts_whole_days else self.blend(state).recall(days)
        )

    def days_until(self, state: MemoryState, recall: Number) -> Number:
        """The interval for a desired retention."""
        by_six = self.fsrs6.days_until(state.fsrs6, recall)
        if self.counts_whole_days:
            return by_six
        blend = self.blend(state)
        days = by_seven = blend._replace(correction=_SEVEN_ALONE).days_until(recall)
        if self.name == SchedulerName.CONTEXT:
            days = maximum(blend.days_until(recall), minimum(by_six, by_seven) / MAX_DEPARTURE)
            days = minimum(days, maximum(by_six, by_seven) * MAX_DEPARTURE)
        return minimum(days, by_six * MAX_BEYOND_SIX)

    def blend(self, state: MemoryState) -> Blend:
        """Needs FSRS-7's weights."""
        assert self.fsrs7
        corrections = {SchedulerName.FSRS_6: _SIX_ALONE, SchedulerName.FSRS_7: _SEVEN_ALONE}
        rate, curve = self.fsrs6.factor / state.fsrs6.stability, self.fsrs7.curve(self._seven_of(state))
        return Blend(
            rate, self.fsrs6.decay, curve, corrections.get(SchedulerName(self.name), state.correction)
        )

    def completed(self, state: MemoryState) -> MemoryState:
        """With just the memories that these weights follow."""
        return state._replace(fsrs7=self._seven_of(state) if self.fsrs7 else None)

    def _seven_of(self, state: MemoryState) -> Fsrs7Memory:
        """A card may have come without history, or not have been replayed under these weights yet."""
        assert self.fsrs7
        return state.fsrs7 or self.fsrs7.memory_like(*state.fsrs6)

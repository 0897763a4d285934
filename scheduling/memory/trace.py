"""One card's memory through time. Answering and replaying take the same step, so they cannot disagree."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from core.days import DAY_MS, Day
from core.vocabulary import Phase, ReviewKind, SchedulerName
from scheduling.memory.curves import Blend, Tilt
from scheduling.memory.maths import Number, maximum, minimum
from scheduling.memory.models import fsrs7
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6

MAX_DEPARTURE = 2  # The factor by which an interval of `context` may lie outside FSRS-6's and FSRS-7's.
# For a learner who seldom forgets, FSRS-7's curve may never reach 90%, though nothing was seen that far out.
MAX_BEYOND_SIX = 3
_SIX_ALONE, _SEVEN_ALONE = Tilt(0.0, 1.0, 0.0), Tilt(0.0, 0.0, 1.0)


class Trace(NamedTuple):
    """What each model remembers of a card, and when the answer that left it was given."""

    memory: Memory  # FSRS-6's.
    at_ms: int
    day: Day
    seven: fsrs7.Memory | None = None
    tilt: Tilt = Tilt()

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

    six: Fsrs6 = field(default_factory=Fsrs6)
    seven: fsrs7.Fsrs7 | None = None
    name: str = SchedulerName.FSRS_6

    @property
    def counts_whole_days(self) -> bool:
        return self.name == SchedulerName.FSRS_6

    def after(self, trace: Trace | None, rating: Number, at_ms: Number, day: Number) -> Trace:
        six, seven = self.six, self.seven
        if trace is None:
            return Trace(six.first_memory(rating), at_ms, day, seven.first_memory(rating) if seven else None)
        return Trace(
            six.next_memory(trace.memory, rating, trace.days_before(day)),
            at_ms,
            day,
            seven.next_memory(self._seven_of(trace), rating, trace.exact_days_before(at_ms))
            if seven
            else None,
        )

    def after_waiting(self, trace: Trace, days: Number, rating: Number) -> Trace:
        """A supposed answer. The tilt, which only a real one can tell, stays as it is."""
        return self.after(trace, rating, trace.at_ms + days * DAY_MS, trace.day + days)._replace(
            tilt=trace.tilt
        )

    def replay(self, events: Iterable[Event], start: Trace | None = None) -> Trace | None:
        """Fold events, oldest first. `start` stands for everything up to its own instant."""
        trace = start
        for at_ms, day, kind, rating, phase_before in events:
            if start and at_ms <= start.at_ms:
                continue
            if kind == ReviewKind.RESET:
                trace = None
            elif kind == ReviewKind.ANSWER and rating:
                trace = self.after(None if phase_before == Phase.NEW else trace, rating, at_ms, day)
        return trace

    def predicted(self, trace: Trace, at_ms: int, day: Day) -> float:
        """Of an answer at that time. Within a day only FSRS-7 has a curve, so `context` leaves it to that."""
        if self.counts_whole_days:
            return float(self.six.recall(trace.memory, trace.days_before(day)))
        if self.seven and (self.name == SchedulerName.FSRS_7 or not trace.days_before(day)):
            return float(self.seven.recall(self._seven_of(trace), trace.exact_days_before(at_ms)))
        return float(self.recall(trace, trace.exact_days_before(at_ms)))

    def recall(self, trace: Trace, days: Number) -> Number:
        return (
            self.six.recall(trace.memory, days) if self.counts_whole_days else self.blend(trace).recall(days)
        )

    def days_until(self, trace: Trace, recall: Number) -> Number:
        """The interval for a desired retention."""
        by_six = self.six.days_until(trace.memory, recall)
        if self.counts_whole_days:
            return by_six
        blend = self.blend(trace)
        days = by_seven = blend._replace(tilt=_SEVEN_ALONE).days_until(recall)
        if self.name == SchedulerName.CONTEXT:
            days = maximum(blend.days_until(recall), minimum(by_six, by_seven) / MAX_DEPARTURE)
            days = minimum(days, maximum(by_six, by_seven) * MAX_DEPARTURE)
        return minimum(days, by_six * MAX_BEYOND_SIX)

    def blend(self, trace: Trace) -> Blend:
        """Needs FSRS-7's weights."""
        assert self.seven
        tilts = {SchedulerName.FSRS_6: _SIX_ALONE, SchedulerName.FSRS_7: _SEVEN_ALONE}
        rate, curve = self.six.factor / trace.memory.stability, self.seven.curve(self._seven_of(trace))
        return Blend(rate, self.six.decay, curve, tilts.get(SchedulerName(self.name), trace.tilt))

    def completed(self, trace: Trace) -> Trace:
        """With just the memories that these weights follow."""
        return trace._replace(seven=self._seven_of(trace) if self.seven else None)

    def _seven_of(self, trace: Trace) -> fsrs7.Memory:
        """A card may have come without history, or not have been replayed under these weights yet."""
        assert self.seven
        return trace.seven or self.seven.memory_like(*trace.memory)

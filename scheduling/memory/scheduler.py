"""Computes a card's memory state from its answers.

Answering a card and replaying its history both call `Scheduler.after`, so they give the same result.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from core.basics.days import DAY_MS, Day
from core.vocabulary import Phase, ReviewKind, SchedulerName
from scheduling.memory.curves import BlendedCurve, Correction
from scheduling.memory.maths import Number, maximum, minimum
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs7 import Fsrs7, Fsrs7Memory

# An interval of the `context` model may be at most this factor shorter than the shorter, or longer than the
# longer, of FSRS-6's and FSRS-7's intervals.
MAX_CONTEXT_INTERVAL_RATIO = 2
# No interval may exceed FSRS-6's by more than this factor. For a learner who seldom forgets, FSRS-7's curve
# may never fall to 90%, although no review was observed after so long a time.
MAX_RATIO_TO_FSRS6 = 3
_FSRS6_ONLY, _FSRS7_ONLY = Correction(0.0, 1.0, 0.0), Correction(0.0, 0.0, 1.0)


class MemoryState(NamedTuple):
    """A card's state in each memory model, with the time and study day of the answer that produced it."""

    fsrs6: Memory
    at_ms: int
    day: Day
    fsrs7: Fsrs7Memory | None = None
    correction: Correction = Correction()

    def elapsed_days(self, day: Number) -> Number:
        return maximum(0, day - self.day)  # Flying west can put today before the last answer's day.

    def exact_elapsed_days(self, at_ms: Number) -> Number:
        return maximum(0, at_ms - self.at_ms) / DAY_MS


class Event(NamedTuple):
    at_ms: int
    day: Day
    kind: int
    rating: int | None
    phase_before: int | None


@dataclass(frozen=True)
class Scheduler:
    """A set of model weights.

    The scheduler updates the memory state of every model that it has weights for. `name` says which model
    sets the intervals.
    """

    fsrs6: Fsrs6 = field(default_factory=Fsrs6)
    fsrs7: Fsrs7 | None = None
    name: str = SchedulerName.FSRS_6

    @property
    def counts_whole_days(self) -> bool:
        return self.name == SchedulerName.FSRS_6

    def after(self, state: MemoryState | None, rating: Number, at_ms: Number, day: Number) -> MemoryState:
        """Return the memory state after an answer. `state` is None for a card's first answer."""
        fsrs6, fsrs7 = self.fsrs6, self.fsrs7
        if state is None:
            return MemoryState(
                fsrs6.first_memory(rating), at_ms, day, fsrs7.first_memory(rating) if fsrs7 else None
            )
        return MemoryState(
            fsrs6.next_memory(state.fsrs6, rating, state.elapsed_days(day)),
            at_ms,
            day,
            fsrs7.next_memory(self._fsrs7_memory(state), rating, state.exact_elapsed_days(at_ms))
            if fsrs7
            else None,
        )

    def state_after_hypothetical_answer(
        self, state: MemoryState, days: Number, rating: Number
    ) -> MemoryState:
        """Return the memory state after a hypothetical answer `days` later.

        The correction stays unchanged, because it can be computed only from a real answer.
        """
        return self.after(state, rating, state.at_ms + days * DAY_MS, state.day + days)._replace(
            correction=state.correction
        )

    def replay(self, events: Iterable[Event], start: MemoryState | None = None) -> MemoryState | None:
        """Return the memory state after `events`, which must be sorted oldest first.

        If `start` is given, the replay begins from that state and skips the events up to and including its
        time.
        """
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
        """Return the predicted recall for an answer at the given time.

        On the day of the previous answer, the `context` model uses FSRS-7 alone, because FSRS-6 counts only
        whole days.
        """
        if self.counts_whole_days:
            return float(self.fsrs6.recall(state.fsrs6, state.elapsed_days(day)))
        if self.fsrs7 and (self.name == SchedulerName.FSRS_7 or not state.elapsed_days(day)):
            return float(self.fsrs7.recall(self._fsrs7_memory(state), state.exact_elapsed_days(at_ms)))
        return float(self.recall(state, state.exact_elapsed_days(at_ms)))

    def recall(self, state: MemoryState, days: Number) -> Number:
        return (
            self.fsrs6.recall(state.fsrs6, days) if self.counts_whole_days else self.blend(state).recall(days)
        )

    def days_until(self, state: MemoryState, recall: Number) -> Number:
        """Return the interval in days for the desired retention `recall`."""
        fsrs6_days = self.fsrs6.days_until(state.fsrs6, recall)
        if self.counts_whole_days:
            return fsrs6_days
        blend = self.blend(state)
        days = fsrs7_days = blend._replace(correction=_FSRS7_ONLY).days_until(recall)
        if self.name == SchedulerName.CONTEXT:
            days = maximum(
                blend.days_until(recall), minimum(fsrs6_days, fsrs7_days) / MAX_CONTEXT_INTERVAL_RATIO
            )
            days = minimum(days, maximum(fsrs6_days, fsrs7_days) * MAX_CONTEXT_INTERVAL_RATIO)
        return minimum(days, fsrs6_days * MAX_RATIO_TO_FSRS6)

    def blend(self, state: MemoryState) -> BlendedCurve:
        """Return the card's forgetting curve. The scheduler must have FSRS-7 weights."""
        assert self.fsrs7
        corrections = {SchedulerName.FSRS_6: _FSRS6_ONLY, SchedulerName.FSRS_7: _FSRS7_ONLY}
        rate, curve = self.fsrs6.factor / state.fsrs6.stability, self.fsrs7.curve(self._fsrs7_memory(state))
        return BlendedCurve(
            rate, self.fsrs6.decay, curve, corrections.get(SchedulerName(self.name), state.correction)
        )

    def with_matching_fsrs7_state(self, state: MemoryState) -> MemoryState:
        """Return a copy of `state` that has an FSRS-7 state only if this scheduler has FSRS-7 weights.

        A missing FSRS-7 state is estimated from the FSRS-6 state.
        """
        return state._replace(fsrs7=self._fsrs7_memory(state) if self.fsrs7 else None)

    def _fsrs7_memory(self, state: MemoryState) -> Fsrs7Memory:
        """Return the card's FSRS-7 state, or estimate one from its FSRS-6 state.

        The FSRS-7 state is missing if the card was imported without a history, or has not yet been replayed
        with these weights.
        """
        assert self.fsrs7
        return state.fsrs7 or self.fsrs7.memory_like(*state.fsrs6)

"""Computes a card's memory state from its answers.

Answering a card and replaying its history both call `Scheduler.after`, so they give the same result.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from core.basics.days import DAY_MS, Day
from core.vocabulary import Phase, ReviewKind, SchedulerName
from scheduling.memory.bases import BASES, MIX_OF_ONE, OTHER_BASES, SAME_DAY_MIX
from scheduling.memory.context.formulas import ReviewMoment
from scheduling.memory.curves import KEPT_RECALL, BlendedCurve, Correction, Limit, longer_gap
from scheduling.memory.evidence import CardEvidence, Evidence, without_history
from scheduling.memory.maths import Number, choose, logit, maximum, minimum
from scheduling.memory.models.curve_model import CurveModel
from scheduling.memory.models.fsrs import MAX_STABILITY, Memory
from scheduling.memory.models.fsrs6 import Fsrs6


class MemoryState(NamedTuple):
    """A card's state in each memory model, with the time and study day of the answer that produced it."""

    fsrs6: Memory
    at_ms: Number
    day: Number
    others: tuple[Any, ...] = ()  # These are the states in the `OTHER_BASES`. See `Scheduler.completed`.
    correction: Correction = Correction()
    evidence: CardEvidence | None = None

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


def _had_interval(state: MemoryState, day: Number, phase: Number) -> Number:
    """Return whether the card has already been given an interval on this day."""
    earlier = state.evidence is not None and state.evidence.had_interval_today > 0
    return (state.elapsed_days(day) == 0) & ((phase == Phase.REVIEW) | earlier)


@dataclass(frozen=True)
class Scheduler:
    """A set of model weights.

    The scheduler updates the memory state of every model that it has weights for. `name` says which model
    sets the intervals. `evidence` is None only for FSRS-6 weights that were not fitted here, which give
    exactly Anki's intervals.
    """

    fsrs6: Fsrs6 = field(default_factory=Fsrs6)
    others: tuple[CurveModel[Any], ...] = ()  # These are all the `OTHER_BASES`, or none.
    name: str = SchedulerName.FSRS_6
    evidence: Evidence | None = None

    @classmethod
    def of(cls, weights: Mapping[str, Sequence[float]], name: str, evidence: Evidence | None) -> Self:
        """Build a scheduler from weights that are stored under the names of the bases."""
        others = tuple(base.model(tuple(weights[base.name])) for base in OTHER_BASES if len(weights) > 1)
        return cls(Fsrs6(tuple(weights[BASES[0].name])), others, name, evidence)

    @property
    def weights(self) -> dict[str, list[float]]:
        return {
            base.name: list(model.w) for base, model in zip(BASES, (self.fsrs6, *self.others), strict=False)
        }

    @property
    def counts_whole_days(self) -> bool:
        return self.name == SchedulerName.FSRS_6

    def after(
        self, state: MemoryState | None, rating: Number, at_ms: Number, day: Number, phase: Number = None
    ) -> MemoryState:
        """Return the memory state after an answer.

        `state` is None for a card's first answer, and `phase` is the card's phase before the answer.
        """
        fsrs6, evidence = self.fsrs6, self.evidence
        if state is None:
            return MemoryState(
                fsrs6.first_memory(rating),
                at_ms,
                day,
                tuple(model.first_memory(rating) for model in self.others),
                evidence=evidence.first(rating) if evidence else None,
            )
        state, days = self.completed(state), state.elapsed_days(day)
        after = MemoryState(
            fsrs6.next_memory(state.fsrs6, rating, days),
            at_ms,
            day,
            tuple(
                model.next_memory(memory, rating, state.exact_elapsed_days(at_ms))
                for model, memory in zip(self.others, state.others, strict=True)
            ),
            evidence=evidence.after(state.evidence, rating, days, _had_interval(state, day, phase))
            if evidence and state.evidence
            else None,
        )
        if evidence is None:
            return after
        after = choose((rating > 1) & (days > 0), self._grown(state, after), after)
        return choose(self.is_repeat(state, rating, day, phase), state._replace(at_ms=at_ms, day=day), after)

    def _grown(self, before: MemoryState, after: MemoryState) -> MemoryState:
        """Raise the curve after a pass as far as `KEPT_RECALL` requires.

        For the `context` model, `formulas.set_correction` does this.
        """
        if self.counts_whole_days:
            days = before.elapsed_days(after.day)
            kept_share = maximum(
                days / before.fsrs6.stability, self.fsrs6.days_until(Memory(1, 0), KEPT_RECALL)
            )
            stability = maximum(after.fsrs6.stability, minimum(longer_gap(days) / kept_share, MAX_STABILITY))
            return after._replace(fsrs6=after.fsrs6._replace(stability=stability))
        if self.name != SchedulerName.CONTEXT:
            days = before.exact_elapsed_days(after.at_ms)
            kept = minimum(self.blend(before).log_odds(days), logit(KEPT_RECALL))
            shortfall = kept - self.blend(after).log_odds(longer_gap(days))
            return after._replace(correction=Correction(offset=maximum(shortfall, 0)))
        return after

    def is_repeat(self, state: MemoryState, rating: Number, day: Number, phase: Number) -> Number:
        """Return whether this is a pass on a day on which the card has already been given an interval.

        That says nothing about later days, so it leaves the memory state unchanged.
        """
        return self.evidence is not None and (rating > 1) & _had_interval(state, day, phase)

    def state_after_hypothetical_answer(
        self, state: MemoryState, days: Number, rating: Number
    ) -> MemoryState:
        """Return the memory state after a hypothetical answer `days` later.

        The `context` model's correction stays unchanged, because it can be computed only from a real answer.
        """
        after = self.after(state, rating, state.at_ms + days * DAY_MS, state.day + days)
        return self.corrected(after, state.correction)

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
                state = self.after(
                    None if phase_before == Phase.NEW else state, rating, at_ms, day, phase_before
                )
        return state

    def predicted(self, state: MemoryState, at_ms: Number, day: Number) -> Number:
        """Return the predicted recall for an answer at the given time.

        On the day of the previous answer, the `context` model uses `SAME_DAY_MIX` without a correction.
        """
        days, exact_days = state.elapsed_days(day), state.exact_elapsed_days(at_ms)
        if self.counts_whole_days:
            return self.recall(state, days)
        return self.recall(
            state._replace(correction=choose(days > 0, state.correction, Correction(mix=SAME_DAY_MIX))),
            exact_days,
        )

    def recall(self, state: MemoryState, days: Number) -> Number:
        """Return the card's forgetting curve at `days`. It is the lower of the fitted curve and the limit."""
        fitted = (
            self.fsrs6.recall(state.fsrs6, days) if self.counts_whole_days else self.blend(state).recall(days)
        )
        return minimum(fitted, limit.recall(days)) if (limit := self.limit(state)) else fitted

    def days_until(self, state: MemoryState, recall: Number) -> Number:
        """Return the number of days after which the card's forgetting curve falls to `recall`."""
        fitted = self.fitted_days_until(state, recall)
        return minimum(fitted, limit.days_until(recall)) if (limit := self.limit(state)) else fitted

    def fitted_days_until(self, state: MemoryState, recall: Number) -> Number:
        if self.counts_whole_days:
            return self.fsrs6.days_until(state.fsrs6, recall)
        return self.blend(state).days_until(recall)

    def blend(self, state: MemoryState) -> BlendedCurve:
        """Return the card's fitted curve. The scheduler must have the weights of all bases."""
        correction = state.correction
        if self.name != SchedulerName.CONTEXT:
            correction = Correction(
                0.0 if self.counts_whole_days else correction.offset, mix=MIX_OF_ONE[self.name]
            )
        models, memories = (self.fsrs6, *self.others), (state.fsrs6, *self.completed(state).others)
        curves = tuple(model.curve(memory) for model, memory in zip(models, memories, strict=True))
        return BlendedCurve(curves, correction)

    def moment_shown(self, state: MemoryState | None, at_ms: int, day: Day) -> ReviewMoment:
        """Return what the context models need to know of a card that is shown."""
        if state is None:
            return ReviewMoment(at_ms / DAY_MS, True, False, 0, (0.0,) * len(BASES))
        odds = self.blend(state).parts(state.exact_elapsed_days(at_ms))
        return ReviewMoment(at_ms / DAY_MS, False, False, state.elapsed_days(day), odds)

    def moment_answered(
        self, before: MemoryState | None, after: MemoryState, rating: int, phase: int | None = None
    ) -> ReviewMoment:
        """Return what the context models need to know of the answer that led from `before` to `after`."""
        gap = before.exact_elapsed_days(after.at_ms) if before else 0
        return self.moment_shown(before, after.at_ms, after.day)._replace(
            is_repeat=before is not None and self.is_repeat(before, rating, after.day, phase),
            odds_after=self.blend(after).parts(longer_gap(gap)),
            difficulty=after.fsrs6.difficulty,
        )

    def corrected(self, state: MemoryState, correction: Correction) -> MemoryState:
        """Return the state with a correction of the `context` model, if that model schedules."""
        return state._replace(correction=correction) if self.name == SchedulerName.CONTEXT else state

    def limit(self, state: MemoryState) -> Limit | None:
        return self.evidence.limit(state.evidence or without_history(state.fsrs6)) if self.evidence else None

    def completed(self, state: MemoryState) -> MemoryState:
        """Return `state` with exactly the parts that this scheduler keeps.

        A part is missing if the card was imported without a history, or has not yet been replayed with these
        weights. It is then estimated from the FSRS-6 state.
        """
        if sum(map(bool, state.others)) == len(self.others) and bool(state.evidence) == bool(self.evidence):
            return state
        known = state.others or (None,) * len(self.others)
        return state._replace(
            others=tuple(
                memory or model.memory_like(*state.fsrs6)
                for model, memory in zip(self.others, known, strict=False)
            ),
            evidence=(state.evidence or without_history(state.fsrs6)) if self.evidence else None,
        )

"""Computes a card's next states, which are the outcomes of its four answer buttons.

The client receives them signed and returns them with the answer, so the card gets exactly the interval that
its button showed.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from random import Random
from typing import NamedTuple, Self

from django.core import signing

from core.basics.days import Day
from core.models import Card
from core.vocabulary import Phase, Rating, Schedule, SchedulerName
from scheduling.card_state.exam_cards import Exam, exams_among
from scheduling.card_state.memory_columns import memory_state_of, model_in_use, scheduler_for
from scheduling.context_model_stats.store import RecordStore
from scheduling.context_model_stats.updating import is_covered_by_records, predicted_correction
from scheduling.intervals.due_days import DueDays
from scheduling.intervals.fuzz import whole_days
from scheduling.intervals.plan_adjustment import PlanAdjustment
from scheduling.intervals.transitions import ChooseInterval, Outcome, Rules, outcomes, with_real_wait
from scheduling.learner_settings import LearnerSettings
from scheduling.memory.scheduler import MemoryState, Scheduler


@dataclass(frozen=True)
class NextStates:
    desired_retention: float
    outcomes: dict[Rating, Outcome]


class Showing(NamedTuple):
    """The state in which a card is shown, and the time. Both may lie in the future."""

    schedule: Schedule
    memory: MemoryState | None
    at_ms: int

    @classmethod
    def of(cls, card: Card, at_ms: int) -> Self:
        return cls(card.schedule, memory_state_of(card), at_ms)


class Projection(NamedTuple):
    """The four results of one showing."""

    next_states: NextStates
    memories: dict[Rating, MemoryState]
    # Here a step that ends after the rollover still has its own length, instead of whole days.
    before_rollover: dict[Rating, Outcome]


class Memories(NamedTuple):
    """What the memory model says of each rating. Computing this takes most of the time of the next states."""

    states: dict[Rating, MemoryState]
    ideal_days: dict[Rating, float]


class NextStatesCalculator:
    """Computes the next states of the given cards, with a fixed number of queries for any number of cards."""

    def __init__(
        self, settings: LearnerSettings, cards: Sequence[Card], due_days: DueDays | None = None
    ) -> None:
        self._settings, self._cards = settings, cards
        self._schedulers: dict[int, Scheduler] = {}
        self._exams: dict[Day, list[Exam]] = {}
        self.due_days = due_days or DueDays(settings)
        self.due_days.expect(cards)

    def scheduler(self, card: Card) -> Scheduler:
        preset = card.live_deck.preset
        if preset.pk not in self._schedulers:
            self._schedulers[preset.pk] = scheduler_for(self._settings.user, preset)
        return self._schedulers[preset.pk]

    def next_states(self, card: Card, at_ms: int) -> NextStates:
        return self.project(card, Showing.of(card, at_ms)).next_states

    def next_states_for(self, card: Card, at_ms: int, rating: Rating) -> NextStates:
        """Return the outcome of this rating, and of only those others on which it depends. That is faster."""
        if self._settings.plans_on(self._settings.user.calendar.day_of(at_ms)):
            return self.next_states(card, at_ms)
        passes = [Rating.HARD, Rating.GOOD, *([rating] if rating == Rating.EASY else [])]
        ratings = [rating] if rating == Rating.AGAIN else passes
        showing = Showing.of(card, at_ms)
        return self.project(card, showing, self.memories(card, showing, ratings)).next_states

    def memories(self, card: Card, showing: Showing, ratings: Iterable[Rating] = Rating) -> Memories:
        today, scheduler = self._settings.user.calendar.day_of(showing.at_ms), self.scheduler(card)
        retention = self._settings.policy.of_deck(card.live_deck).value
        states = {rating: self._memory_after(card, showing, today, rating) for rating in ratings}
        return Memories(
            states, {rating: scheduler.days_until(each, retention) for rating, each in states.items()}
        )

    def project(self, card: Card, showing: Showing, known: Memories | None = None) -> Projection:
        calendar = self._settings.user.calendar
        today, retention = calendar.day_of(showing.at_ms), self._settings.policy.of_deck(card.live_deck).value
        memories, ideal_days = known or self.memories(card, showing)
        # This seed gives the same intervals after an undo.
        draw = Random(f"{card.pk}:{showing.schedule.reps}").random()
        choose = partial(self.due_days.balancer(card, today).choose, draw=draw)
        plain = self._outcomes(card, showing, today, ideal_days, choose)
        found = {
            rating: with_real_wait(each, at_ms=showing.at_ms, calendar=calendar)
            for rating, each in plain.items()
        }
        if plans := self._settings.plans_on(today):
            exams = [exam.plan for exam in self._exams_on(today) if exam.covers(card.pk, card.deck_id)]
            adjustment = PlanAdjustment(plans, exams, self.scheduler(card), today, choose)
            found = adjustment.adjusted(found, memories)
        before_rollover = {rating: each if each.delay_s else found[rating] for rating, each in plain.items()}
        return Projection(NextStates(retention, found), memories, before_rollover)

    def _outcomes(
        self,
        card: Card,
        showing: Showing,
        today: Day,
        ideal_days: dict[Rating, float],
        choose: ChooseInterval,
    ) -> dict[Rating, Outcome]:
        preset, scheduler, (schedule, before, _) = card.live_deck.preset, self.scheduler(card), showing
        rules = Rules(
            learn_steps_s=preset.learn_steps_s,
            relearn_steps_s=preset.relearn_steps_s,
            max_interval_days=preset.max_interval_days,
            counts_whole_days=scheduler.counts_whole_days,
        )
        found = outcomes(schedule, ideal_days, rules, choose=choose)
        if (
            before
            and Rating.GOOD in found
            and schedule.phase == Phase.REVIEW
            and scheduler.is_repeat(before, Rating.GOOD, today, schedule.phase)
        ):
            # Otherwise each repeat would add a day, because each button must exceed the one before it.
            longest = max(schedule.interval_days, whole_days(ideal_days[Rating.GOOD]))
            for rating in found.keys() - {Rating.AGAIN}:
                found[rating] = Outcome(Phase.REVIEW, min(found[rating].interval_days, longest))
        return found

    def _memory_after(self, card: Card, showing: Showing, today: Day, rating: Rating) -> MemoryState:
        scheduler, before, phase = self.scheduler(card), showing.memory, showing.schedule.phase
        after = scheduler.after(before, rating, showing.at_ms, today, phase)
        if (store := self._store) and is_covered_by_records(store, card, scheduler, before, phase):
            moment = scheduler.moment_answered(before, after, rating, phase)
            return scheduler.corrected(after, predicted_correction(store, card, moment, rating))
        return after

    def _exams_on(self, day: Day) -> list[Exam]:
        if day not in self._exams:
            self._exams[day] = exams_among(self._settings.plans_on(day), self._settings)
        return self._exams[day]

    @cached_property
    def _store(self) -> RecordStore | None:
        is_used = model_in_use(self._settings.user) == SchedulerName.CONTEXT
        if store := self._settings.context_records if is_used else None:
            store.read(self._cards)
        return store


def sign_next_states(next_states: NextStates, card: Card) -> str:
    return _signer(card).sign_object([next_states.desired_retention, *next_states.outcomes.values()])


def read_next_states(signed: str, card: Card) -> NextStates | None:
    """Return the signed next states, or None if they were not signed for this card in its current state.

    A signature becomes valid again if an undo returns the card to the state that was signed.
    """
    try:
        retention, *rows = _signer(card).unsign_object(signed)
    except signing.BadSignature:
        return None
    return NextStates(
        retention,
        {rating: Outcome(Phase(row[0]), *row[1:]) for rating, row in zip(Rating, rows, strict=True)},
    )


def _signer(card: Card) -> signing.Signer:
    return signing.Signer(salt=f"offer:{card.pk}:{card.phase:d}:{card.reps}:{card.last_answer_ms}")

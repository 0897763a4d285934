"""Simulates the days until an exam, with its plan and without it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.basics.days import Day
from core.vocabulary import Phase
from scheduling.card_state.card_arrays import CardGroup, concatenated, groups_of_new_cards
from scheduling.card_state.exam_cards import Exam, exams_among
from scheduling.card_state.history_arrays import integer_columns, load_history
from scheduling.intervals.plan_adjustment import study_days
from scheduling.learner_settings import LearnerSettings
from scheduling.memory.history import Ints, Mask
from scheduling.memory.simulation.habits import habits_of
from scheduling.models import StudyPlan
from scheduling.plans.proposals import active_cards
from scheduling.plans.simulation import PlanSimulation, expected_seconds

_NEVER = 10**6  # This is a day after any exam.
_POINTS_IN_CHART = 60


class ExamOutcome(NamedTuple):
    """The result of studying every day. Each figure is about the exam's cards alone."""

    # This is the mean recall at the start of some days, ending with the exam's. An unseen card counts as 0.
    recall_by_day: dict[Day, float]
    minutes: float
    new_per_day: float  # This is the mean over the days that have new cards.
    unseen: int

    @property
    def recall(self) -> float:
        return self.recall_by_day[max(self.recall_by_day)]


class ExamSimulation:
    def __init__(
        self,
        settings: LearnerSettings,
        today: Day,
        exam: Exam,
        other_plans: Sequence[StudyPlan],
        studied: Sequence[CardGroup],
    ) -> None:
        user = settings.user
        self._settings, self._today, self._exam = settings, today, exam
        self._other_exams = exams_among(other_plans, settings)
        self._days = study_days(range(today, exam.plan.last_day), other_plans)
        self._habits = habits_of(load_history(user))
        new = active_cards().owned_by(user).filter(phase=Phase.NEW)
        self._groups = [*studied, *groups_of_new_cards(user, new.filter(exam.condition()), today)]
        self._ids = concatenated(group.ids for group in self._groups)
        self._deck_ids = concatenated(group.deck_ids for group in self._groups)
        self._is_new = np.arange(len(self._ids)) >= sum(len(group.ids) for group in studied)
        # These are the new cards of all decks, in the order in which they are introduced.
        in_order = new.order_by("deck__folded_name", "new_position", "ord", "pk")
        self._new_ids, self._new_deck_ids = integer_columns(in_order.values_list("pk", "deck"))

    def with_plan(self, due_days: Ints) -> ExamOutcome:
        return self._run(due_days, [*self._other_exams, self._exam])

    def without_plan(self, due_days: Ints) -> ExamOutcome:
        return self._run(due_days, self._other_exams)

    def _run(self, due_days: Ints, exams: Sequence[Exam]) -> ExamOutcome:
        """`due_days` belongs to the studied cards, and `exams` are those whose plans are followed."""
        simulation, exam_day = PlanSimulation(self._groups), self._exam.plan.last_day
        simulation.due[~self._is_new] = due_days
        simulation.due[self._is_new] = self._first_days(exams)
        covered = [(exam.plan, exam.mask(self._ids, self._deck_ids)) for exam in exams]
        cards, is_unseen = np.flatnonzero(self._exam.mask(self._ids, self._deck_ids)), self._is_new.copy()
        chart_days = np.linspace(self._today, exam_day, _POINTS_IN_CHART).round().tolist()
        recall_by_day, seconds, new_counts, limit = {}, 0.0, [], self._review_limit(cards)
        for day in range(self._today, exam_day + 1):
            if day in chart_days:
                recall_by_day[day] = float(
                    simulation.recall(cards[~is_unseen[cards]], day).sum() / len(cards)
                )
            if day not in self._days:
                continue
            due = cards[simulation.due[cards] <= day]
            new, reviews = due[is_unseen[due]], due[~is_unseen[due]]
            planned = [(plan, mask) for plan, mask in covered if day < plan.last_day]
            reviews = _within_limit(reviews[np.argsort(simulation.due[reviews])], limit, planned)
            seconds += expected_seconds(self._habits, simulation.recall(reviews, day)).sum()
            simulation.answer(reviews, day)
            seconds += simulation.learn(new, day, self._habits)
            is_unseen[new] = False
            new_counts += [len(new)] if len(new) else []
            for plan, mask in planned:
                answered = np.concatenate([reviews, new])
                last_chance = self._days[self._days < plan.last_day][-1]
                simulation.review_before_exam(answered[mask[answered]], plan, day, last_chance)
        minutes = float(seconds) / 60 / len(self._days)
        return ExamOutcome(recall_by_day, minutes, float(np.mean(new_counts or [0])), int(is_unseen.sum()))

    def _first_days(self, exams: Sequence[Exam]) -> Ints:
        """Return the day on which each of the exam's new cards is first studied."""
        waits = self._usual_waits()
        for exam in exams:
            own = np.flatnonzero(exam.mask(self._new_ids, self._new_deck_ids))
            waits[own] = np.minimum(waits[own], _waits(np.arange(len(own)), exam.plan.new_per_day))
        days = np.append(self._days, _NEVER)[np.minimum(waits, len(self._days))]
        day_of = dict(zip(self._new_ids.tolist(), days.tolist(), strict=True))
        return np.array([day_of.get(pk, _NEVER) for pk in self._ids[self._is_new].tolist()], np.int64)

    def _usual_waits(self) -> Ints:
        """Return how many study days each new card waits under the limits of its deck and its parents."""
        decks = {deck.folded_path: deck for deck in self._settings.decks.values() if deck.deleted_ms is None}
        waits, ahead = np.zeros(len(self._new_ids), np.int64), Counter[tuple[str, ...]]()
        for path, deck in sorted(decks.items()):
            own = np.flatnonzero((self._new_deck_ids == deck.pk) & (not deck.is_reading))
            for above in {path[:depth] for depth in range(1, len(path) + 1)} & decks.keys():
                places = ahead[above] + np.arange(len(own))
                waits[own] = np.maximum(waits[own], _waits(places, decks[above].usual_limits[0]))
                ahead[above] += len(own)
        return waits

    def _review_limit(self, cards: Ints) -> int:
        """Return the sum of the daily review limits of the top-level decks that hold these cards."""
        decks = self._settings.decks
        tops = {decks[pk].folded_path[:1] for pk in np.unique(self._deck_ids[cards]).tolist()}
        live = (deck for deck in decks.values() if deck.deleted_ms is None)
        return sum(deck.usual_limits[1] for deck in live if deck.folded_path in tops)


def _waits(places: Ints, per_day: int) -> Ints:
    return places // per_day if per_day else np.full(len(places), _NEVER)


def _within_limit(reviews: Ints, limit: int, planned: Sequence[tuple[StudyPlan, Mask]]) -> Ints:
    is_taken = np.arange(len(reviews)) < limit
    for _, mask in planned:
        is_taken |= mask[reviews]
    return reviews[is_taken]

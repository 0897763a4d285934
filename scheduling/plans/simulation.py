"""Simulates answers day by day to estimate the result of a study plan."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from core.basics.days import DAY_MS, Day
from core.vocabulary import Rating
from scheduling.card_state.card_arrays import CardGroup, concatenated
from scheduling.memory.history import Floats, Ints, Mask
from scheduling.memory.maths import choose, map_numbers, put_rows, take_rows
from scheduling.memory.paths import STEP_MS
from scheduling.memory.scheduler import MemoryState
from scheduling.memory.simulation.habits import LEARNING, RELEARNING, REVIEW, Habits
from scheduling.models import StudyPlan

_GOODS_AFTER_FIRST_RATING = np.array([2, 2, 1, 0])


def expected_seconds(habits: Habits, recall: Floats) -> Floats:
    """Return the expected duration of each review, including relearning if the card is forgotten."""
    after_again = habits.steps[1][0]
    relearning = after_again @ habits.seconds[RELEARNING] / after_again[Rating.GOOD - 1 :].sum()
    passing, failing = habits.passing @ habits.seconds[REVIEW], habits.seconds[REVIEW][0] + relearning
    return np.asarray(recall * passing + (1 - recall) * failing)


class PlanSimulation:
    """Simulates reviews with the cards' own models. The seed is fixed, so that a plan matches its preview."""

    def __init__(self, groups: Sequence[CardGroup]) -> None:
        self._groups, self._rng = groups, np.random.default_rng(0)
        self._states = [map_numbers(np.copy, group.state) for group in groups]
        self._group_of = concatenated(np.full(len(group.ids), index) for index, group in enumerate(groups))
        self._place = concatenated(np.arange(len(group.ids)) for group in groups)
        self.due: Ints = concatenated(group.due_days for group in groups)

    def recall(self, cards: Ints, day: Day) -> Floats:
        found = np.empty(len(cards))
        for index, own, state in self._split(cards):
            found[own] = self._groups[index].scheduler.recall(state, state.elapsed_days(day))
        return found

    def answer(self, cards: Ints, day: Day) -> None:
        passes = self._rng.random(len(cards)) < self.recall(cards, day)
        for index, own, state in self._split(cards):
            group = self._groups[index]
            after = group.scheduler.state_after_hypothetical_answer
            state = after(state, state.elapsed_days(day), np.where(passes[own], Rating.GOOD, Rating.AGAIN))
            relearnt = group.scheduler.after(state, Rating.GOOD, state.at_ms + STEP_MS, state.day)
            relearnt = group.scheduler.corrected(relearnt, state.correction)
            self._schedule(index, cards[own], choose(passes[own], state, relearnt), day)

    def learn(self, cards: Ints, day: Day, habits: Habits) -> float:
        """Take new cards through two learning steps, and return the seconds that this takes."""
        ratings = self._rng.choice(list(Rating), len(cards), p=habits.first / habits.first.sum())
        goods = _GOODS_AFTER_FIRST_RATING[ratings - 1]
        for index, own, _ in self._split(cards):
            scheduler, days = self._groups[index].scheduler, np.full(own.sum(), day)
            state = scheduler.after(None, ratings[own], days * DAY_MS, days)
            for step in range(_GOODS_AFTER_FIRST_RATING.max()):
                after = scheduler.after(state, Rating.GOOD, state.at_ms + STEP_MS, state.day)
                state = choose(goods[own] > step, after, state)
            self._schedule(index, cards[own], state, day)
        seconds = habits.seconds[LEARNING]
        return float((seconds[ratings - 1] + goods * seconds[Rating.GOOD - 1]).sum())

    def review_before_exam(self, cards: Ints, exam: StudyPlan, day: Day, last_chance: Day) -> None:
        """Add the review that `PlanAdjustment` would add, in the middle of the days that it can choose."""
        short = cards[self.recall(cards, exam.last_day) < (exam.recall or 0)]
        once_more = min(day + ceil(0.75 * (exam.last_day - day)), last_chance)
        self.due[short] = np.minimum(self.due[short], once_more)

    def _schedule(self, index: int, cards: Ints, state: MemoryState, day: Day) -> None:
        group, places = self._groups[index], self._place[cards]
        put_rows(self._states[index], places, state)
        days = group.scheduler.days_until(state, group.retentions[places])
        self.due[cards] = day + np.clip(np.rint(days), 1, group.max_interval_days[places])

    def _split(self, cards: Ints) -> Iterator[tuple[int, Mask, MemoryState]]:
        """Yield each group's index, which of the cards are in it, and their states."""
        for index, states in enumerate(self._states):
            if (own := self._group_of[cards] == index).any():
                yield index, own, take_rows(states, self._place[cards[own]])

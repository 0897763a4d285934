"""Simulates answers day by day to estimate the result of a study plan."""

from collections.abc import Sequence

import numpy as np

from core.basics.days import Day
from core.vocabulary import Rating
from scheduling.card_state.card_arrays import CardGroup, concatenated
from scheduling.memory.history import Floats, Ints
from scheduling.memory.maths import Number
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.simulation.habits import RELEARNING, REVIEW, Habits


def expected_seconds(habits: Habits, recall: Floats) -> Floats:
    """Return the expected duration of each review, including relearning if the card is forgotten."""
    after_again = habits.steps[1][0]
    relearning = after_again @ habits.seconds[RELEARNING] / after_again[Rating.GOOD - 1 :].sum()
    passing, failing = habits.passing @ habits.seconds[REVIEW], habits.seconds[REVIEW][0] + relearning
    return np.asarray(recall * passing + (1 - recall) * failing)


class PlanSimulation:
    """Simulates reviews with FSRS-6. The random seed is fixed, so that a plan matches its preview."""

    def __init__(self, groups: Sequence[CardGroup]) -> None:
        self._models, self._rng = [group.scheduler.fsrs6 for group in groups], np.random.default_rng(0)
        self._model_of = concatenated(np.full(len(group.ids), index) for index, group in enumerate(groups))
        self._memory = np.concatenate([group.state.fsrs6 for group in groups], axis=1)
        self._answered = concatenated(group.state.day for group in groups)
        self._retentions = concatenated(group.retentions for group in groups)
        self.due: Ints = concatenated(group.due_days for group in groups)

    def recall(self, cards: Ints, day: Day) -> Floats:
        found = np.empty(len(cards))
        for index, model in enumerate(self._models):
            some = cards[own := self._model_of[cards] == index]
            found[own] = model.recall(
                Memory(*self._memory[:, some]), np.maximum(day - self._answered[some], 0)
            )
        return found

    def answer(self, cards: Ints, day: Day) -> None:
        passes = self._rng.random(len(cards)) < self.recall(cards, day)
        for index, model in enumerate(self._models):
            some = cards[own := self._model_of[cards] == index]
            ratings: Number = np.where(passes[own], Rating.GOOD, Rating.AGAIN)
            memory = model.next_memory(
                Memory(*self._memory[:, some]), ratings, np.maximum(day - self._answered[some], 0)
            )
            relearnt = model.next_memory(memory, Rating.GOOD, 0)
            memory = Memory(*np.where(passes[own], memory, relearnt))
            self._memory[:, some], self._answered[some] = memory, day
            self.due[some] = day + np.maximum(np.rint(model.days_until(memory, self._retentions[some])), 1)

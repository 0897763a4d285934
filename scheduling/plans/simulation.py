"""Supposed answers, day by day, to see where a plan leads."""

from collections.abc import Sequence

import numpy as np

from core.domain.days import Day
from core.vocabulary import Rating
from scheduling.card_state.card_arrays import CardGroup, joined
from scheduling.memory.history import Floats, Ints
from scheduling.memory.maths import Number
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.simulation.habits import RELEARNING, REVIEW, Habits


def expected_seconds(habits: Habits, recall: Floats) -> Floats:
    after_again = habits.steps[1][0]
    relearning = after_again @ habits.seconds[RELEARNING] / after_again[Rating.GOOD - 1 :].sum()
    passing, failing = habits.passing @ habits.seconds[REVIEW], habits.seconds[REVIEW][0] + relearning
    return np.asarray(recall * passing + (1 - recall) * failing)


class PlanSimulation:
    """Under FSRS-6. It is seeded, so a plan is what its preview showed."""

    def __init__(self, groups: Sequence[CardGroup]) -> None:
        self._models, self._chance = [group.scheduler.fsrs6 for group in groups], np.random.default_rng(0)
        self._model_of = joined(np.full(len(group.ids), place) for place, group in enumerate(groups))
        self._memory = np.concatenate([group.state.fsrs6 for group in groups], axis=1)
        self._answered = joined(group.state.day for group in groups)
        self._retentions = joined(group.retentions for group in groups)
        self.due: Ints = joined(group.due_days for group in groups)

    def recall(self, cards: Ints, day: Day) -> Floats:
        found = np.empty(len(cards))
        for place, model in enumerate(self._models):
            some = cards[own := self._model_of[cards] == place]
            found[own] = model.recall(
                Memory(*self._memory[:, some]), np.maximum(day - self._answered[some], 0)
            )
        return found

    def answer(self, cards: Ints, day: Day) -> None:
        passes = self._chance.random(len(cards)) < self.recall(cards, day)
        for place, model in enumerate(self._models):
            some = cards[own := self._model_of[cards] == place]
            ratings: Number = np.where(passes[own], Rating.GOOD, Rating.AGAIN)
            memory = model.next_memory(
                Memory(*self._memory[:, some]), ratings, np.maximum(day - self._answered[some], 0)
            )
            relearnt = model.next_memory(memory, Rating.GOOD, 0)
            memory = Memory(*np.where(passes[own], memory, relearnt))
            self._memory[:, some], self._answered[some] = memory, day
            self.due[some] = day + np.maximum(np.rint(model.days_until(memory, self._retentions[some])), 1)

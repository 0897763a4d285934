"""The formulas that FSRS v4, 4.5, 5 and 6 share. Each version's module overrides those that differ."""

from typing import ClassVar, NamedTuple

import numpy as np

from scheduling.memory.fitting import Weight
from scheduling.memory.history import Floats, History
from scheduling.memory.maths import Number, by_rating, clip, exp, where
from scheduling.memory.model import CardModel

MAX_STABILITY = 36_500.0


class Memory(NamedTuple):
    stability: Number  # Stability is the number of days until recall falls to 90%.
    difficulty: Number


def bounded(stability: Number, difficulty: Number, min_stability: float = 0.01) -> Memory:
    return Memory(clip(stability, min_stability, MAX_STABILITY), clip(difficulty, 1.0, 10.0))


def first_stabilities(*defaults: float, lowest: float) -> list[Weight]:
    """Return the weights for the stability after each first rating.

    They are fitted as logarithms, because they differ by five orders of magnitude between learners.
    """
    return [Weight(default, lowest, 100.0, 1.5, log_scale=True) for default in defaults]


def with_rising_first_stabilities(w: Floats, history: History) -> Floats:
    """Return a copy of `w` in which a better first rating never gives a lower stability.

    If two stabilities conflict, the one whose first rating is more frequent in the history is kept.
    """
    w, counts = w.copy(), np.bincount(history.rating[history.is_first], minlength=5)[1:]
    for index in np.argsort(-counts, kind="stable"):
        w[:index] = np.minimum(w[:index], w[index])
        w[index:4] = np.maximum(w[index:4], w[index])
    return w


class Fsrs(CardModel[Memory]):
    min_stability: ClassVar[float] = 0.01

    @property
    def decay(self) -> Number:
        return 0.5

    @property
    def factor(self) -> Number:
        return 0.9 ** (-1 / self.decay) - 1

    def recall(self, memory: Memory, days: Number) -> Number:
        return (1 + self.factor * days / memory.stability) ** -self.decay

    def days_until(self, memory: Memory, recall: Number) -> Number:
        return memory.stability / self.factor * (recall ** (-1 / self.decay) - 1)

    def first_memory(self, rating: Number) -> Memory:
        return bounded(by_rating(rating, *self.w[:4]), self.first_difficulty(rating), self.min_stability)

    def updated(self, memory: Memory, rating: Number, days: Number, recall: Number) -> Memory:
        stability = self.next_stability(memory, rating, days, recall)
        return bounded(stability, self.next_difficulty(memory.difficulty, rating), self.min_stability)

    def first_difficulty(self, rating: Number) -> Number:
        return self.w[4] - self.w[5] * (rating - 3)

    def next_difficulty(self, difficulty: Number, rating: Number) -> Number:
        w = self.w
        return w[7] * w[4] + (1 - w[7]) * (difficulty - w[6] * (rating - 3))

    def next_stability(self, memory: Memory, rating: Number, days: Number, recall: Number) -> Number:
        return where(rating > 1, self.after_pass(memory, recall, rating), self.after_lapse(memory, recall))

    def after_pass(self, memory: Memory, recall: Number, rating: Number) -> Number:
        w, (s, d) = self.w, memory
        button = by_rating(rating, 1, w[15], 1, w[16])
        return s * (1 + exp(w[8]) * (11 - d) * s ** -w[9] * (exp(w[10] * (1 - recall)) - 1) * button)

    def after_lapse(self, memory: Memory, recall: Number) -> Number:
        w, (s, d) = self.w, memory
        return w[11] * d ** -w[12] * ((s + 1) ** w[13] - 1) * exp(w[14] * (1 - recall))

    @classmethod
    def constrained(cls, w: Floats, history: History) -> Floats:
        return with_rising_first_stabilities(w, history)

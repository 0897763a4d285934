from math import log
from typing import NamedTuple

from scheduling.memory.fitting import Recency, Weight
from scheduling.memory.history import History, Ints
from scheduling.memory.maths import Number, by_rating, clip, exp, maximum, minimum, where
from scheduling.memory.model import Clock
from scheduling.memory.models.curve_model import CurveModel
from scheduling.memory.models.fsrs7 import Fsrs7

_LOWEST, _HIGHEST = 0.001, 36_500.0


class SbdMemory(NamedTuple):
    stability: Number
    last_rating: Number
    failures: Number


class SbdCurve(NamedTuple):
    start: Number  # This is above 1, so recall is below 100% even right after an answer.
    rate: Number
    power: Number
    decay: Number

    def recall(self, days: Number) -> Number:
        return (self.start + self.rate * days**self.power) ** -self.decay


class Sbd(CurveModel[SbdMemory]):
    name, title = "sbd", "SBD"
    idea = "A small model of how long a memory lasts, how fragile it is and how hard the card is."
    weights = (
        # w0 and w1 are the log stabilities after a first Again and after a first Easy.
        Weight(-2.803101, log(_LOWEST), log(_HIGHEST), 1.754),
        Weight(1.386926, log(_LOWEST), log(_HIGHEST), 1.2339),
        Weight(1.739235, 0.5, 20, 0.5003),  # Elapsed time is raised to the power 1 / w2.
        Weight(-1.819954, spread=0.546),  # w3 is the log of the decay.
        Weight(0.529839, 0, spread=0.0989),  # w4 sets how much failures speed up forgetting.
        Weight(-0.886052, spread=1.1685),  # w5 is the brittleness.
        Weight(-1.393709, spread=0.7778),  # w6 is the log of a new card's initial failure count.
    )
    clock = Clock.EXACT
    recency = Recency(0.2333, 3.5, 11.25)
    compiled = True

    def first_memory(self, rating: Number) -> SbdMemory:
        return SbdMemory(exp(self.w[0]) * self._rating_step ** (rating - 1), rating, _failure(rating))

    def assumed_memory(self, stability: float, difficulty: float) -> SbdMemory:
        # A card without failures would grow tenfold at each pass, so a harder card is given more of them.
        return SbdMemory(max(stability, _LOWEST), 3, difficulty / 3)

    def recall(self, memory: SbdMemory, days: Number) -> Number:
        return clip(self.curve(memory).recall(maximum(days, 1e-9)), 1e-6, 1 - 1e-6)

    def curve(self, memory: SbdMemory) -> SbdCurve:
        root, brittleness = self.w[2], self.w[5]
        head_start = exp(brittleness / root) * self._rating_step ** ((1 - memory.last_rating) / 2)
        start = 1 + head_start * memory.stability**-0.5
        return SbdCurve(start, 1 / memory.stability, 1 / root, self._decay(memory))

    def updated(self, memory: SbdMemory, rating: Number, days: Number, recall: Number) -> SbdMemory:
        change = where(rating > 1, recall ** (-1 / self._decay(memory)), (1 - recall) ** self.w[4])
        stability = clip(memory.stability * change, _LOWEST, _HIGHEST)
        return SbdMemory(stability, rating, minimum(memory.failures + _failure(rating), 50))

    @property
    def _rating_step(self) -> Number:
        return exp(maximum(self.w[1] - self.w[0], 0) / 3)

    def _decay(self, memory: SbdMemory) -> Number:
        return exp(self.w[3]) * (exp(self.w[6]) + memory.failures) ** self.w[4]


class LongTermSbd(Sbd):
    """SBD as a base of the context models, which use it only for reviews on a later day."""

    recency = Fsrs7.recency

    @classmethod
    def training_targets(cls, history: History) -> Ints:
        return history.targets


def _failure(rating: Number) -> Number:
    return by_rating(rating, 1.0, 0.5, 0.0, 0.0)

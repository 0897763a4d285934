"""FSRS-6, the model with which every learner starts."""

from collections.abc import Sequence
from math import exp, isfinite, log
from typing import NamedTuple, Self

from scheduling.memory.fitting import Recency, Weight
from scheduling.memory.maths import Number, clip, maximum, where
from scheduling.memory.model import Training
from scheduling.memory.models.curve_model import CurveModel
from scheduling.memory.models.fsrs import Memory, bounded, first_stabilities
from scheduling.memory.models.fsrs5 import Fsrs5

MIN_STABILITY = 0.001


class PowerLaw(NamedTuple):
    rate: Number
    decay: Number

    def recall(self, days: Number) -> Number:
        return (1 + self.rate * days) ** -self.decay


class Fsrs6(Fsrs5, CurveModel[Memory]):
    name, title = "fsrs-6-recency", "FSRS-6 recency"
    idea = "FSRS-6, tuned so that recent reviews count more, as in Anki."
    min_stability = MIN_STABILITY
    recency = Recency(1.0, 4.0, 3)
    compiled = True
    weights = (
        *first_stabilities(0.212, 1.2931, 2.3065, 8.2956, lowest=MIN_STABILITY),
        # w4 to w7 control difficulty.
        Weight(6.4133, 1, 10, 0.57),
        Weight(0.8334, 0.001, 4, 0.28),
        Weight(3.0194, 0.001, 4, 0.6),
        Weight(0.001, 0.001, 0.75, 0.12),
        # w8 to w10 control how stability grows after a pass.
        Weight(1.8722, 0, 4.5, 0.39),
        Weight(0.1666, 0, 0.8, 0.18),
        Weight(0.796, 0.001, 3.5, 0.33),
        # w11 to w14 give the stability after a lapse.
        Weight(1.4835, 0.001, 5, 0.3),
        Weight(0.0614, 0.001, 0.25, 0.09),
        Weight(0.2629, 0.001, 0.9, 0.16),
        Weight(1.6483, 0, 4, 0.57),
        # w15 and w16 scale the growth for Hard and Easy, relative to Good.
        Weight(0.6014, 0, 1, 0.25),
        Weight(1.8729, 1, 6, 1.03),
        # w17 to w19 control the effect of same-day answers.
        Weight(0.5425, 0, 2, 0.31),
        Weight(0.0912, 0, 2, 0.32),
        Weight(0.0658, 0, 0.8, 0.14),
        # w20 is the decay of the forgetting curve.
        Weight(0.1542, 0.1, 0.8, 0.27),
    )

    @property
    def decay(self) -> Number:
        return self.w[20]

    def curve(self, memory: Memory) -> PowerLaw:
        return PowerLaw(self.factor / memory.stability, self.decay)

    def assumed_memory(self, stability: float, difficulty: float) -> Memory:
        return Memory(stability, difficulty)

    def same_day_change(self, memory: Memory, rating: Number) -> Number:
        change = super().same_day_change(memory, rating) * memory.stability ** -self.w[19]
        return where(rating > 1, maximum(change, 1), change)

    @classmethod
    def from_any_version(cls, weights: Sequence[float]) -> Self:
        """Build the model from the 17 weights of FSRS-4.5, the 19 of FSRS-5 or the 21 of FSRS-6."""
        if len(weights) not in (17, 19, 21) or not all(map(isfinite, weights)):
            raise ValueError("FSRS weights are 17, 19 or 21 numbers.")
        w = list(weights)
        if len(w) == 17:
            w[4:7] = w[4] + 2 * w[5], log(3 * max(w[5], 0) + 1) / 3, w[6] + 0.5
            w += [0.0, 0.0]
        if len(w) == 19:
            w += [0.0, 0.5]
        return cls(tuple(float(clip(x, at.lowest, at.highest)) for x, at in zip(w, cls.weights, strict=True)))

    def memory_from_sm2(self, ease: float, interval_days: float, retention: float) -> Memory:
        """Return the memory state for which FSRS-6 gives the same interval and growth as SM-2 did."""
        w = self.w
        stability = max(interval_days, MIN_STABILITY) * self.factor / (retention ** (-1 / w[20]) - 1)
        growth = exp(w[8]) * stability ** -w[9] * (exp(w[10] * (1 - retention)) - 1)
        return bounded(stability, 11 - (ease - 1) / growth, MIN_STABILITY)


class Fsrs6Even(Fsrs6):
    name, title = "fsrs-6", "FSRS-6"
    idea = "Like FSRS-5, but the way that memories fade is tuned too. Every review counts the same."
    recency = Recency()


class Fsrs6Default(Fsrs6):
    name, title = "fsrs-6-default", "FSRS-6 default"
    idea = "FSRS-6 with the standard settings, not tuned to anyone."

    @classmethod
    def fit(cls, training: Training) -> Self:
        return cls()

"""FSRS-7, which measures time exactly and models each memory as a slow and a fast component."""

from typing import NamedTuple

from scheduling.memory.fitting import Recency, Weight
from scheduling.memory.history import Floats, History
from scheduling.memory.maths import Number, by_rating, clip, exp, log, minimum, where
from scheduling.memory.model import Clock
from scheduling.memory.models.curve_model import CurveModel
from scheduling.memory.models.fsrs import first_stabilities, with_rising_first_stabilities

MIN_STABILITY, MAX_STABILITY = 0.0001, 36_500.0
# Each component has eight weights for its stability update, which start at these indices.
_SLOW, _FAST = 7, 15


class Fsrs7Memory(NamedTuple):
    # `slow` and `fast` are stabilities. Unlike in FSRS-6, neither is the time until recall falls to 90%.
    slow: Number
    fast: Number
    difficulty: Number


class Fsrs7Curve(NamedTuple):
    """A forgetting curve that is a weighted mean of two power laws."""

    fast_share: Number
    fast_rate: Number
    fast_decay: Number
    slow_rate: Number
    slow_decay: Number

    def recall(self, days: Number) -> Number:
        fast, slow = (
            (1 + self.fast_rate * days) ** -self.fast_decay,
            (1 + self.slow_rate * days) ** -self.slow_decay,
        )
        return 1e-5 + (1 - 2e-5) * (self.fast_share * fast + (1 - self.fast_share) * slow)


class Fsrs7(CurveModel[Fsrs7Memory]):
    name, title = "fsrs-7", "FSRS-7"
    idea = "Follows a short-term and a long-term memory of each card. Recent reviews count more."
    clock = Clock.EXACT
    recency = Recency(0.5, 2.0, 3)
    compiled = True
    weights = (
        *first_stabilities(0.1104, 2.2395, 3.9221, 11.7841, lowest=MIN_STABILITY),
        # w4 to w6 control difficulty.
        Weight(6.1686, 1, 10, 0.523),
        Weight(0.6457, 0.001, 4, 0.2528),
        Weight(3.6807, 0.1, 4, 0.4329),
        # w7 to w14 update the slow stability.
        Weight(1.9795, 0, 4, 0.2966),
        Weight(0, 0, 1.2, 0.2139),
        Weight(1.3826, 0.3, 3, 0.2889),
        Weight(0.7024, 0.01, 1.5, 0.1862),
        Weight(0.5999, 0.1, 1, 0.175),
        Weight(0.8146, 0, 3.5, 0.3812),
        Weight(0.6398, 0, 1, 0.3013),
        Weight(1, 1, 7, 0.9104),
        # w15 to w22 update the fast stability.
        Weight(1.3207, 0, 4, 0.3234),
        Weight(0.6707, 0, 2, 0.2448),
        Weight(3.8668, 0.5, 6, 0.3273),
        Weight(0.4416, 0.001, 1.5, 0.1842),
        Weight(0.0934, 0.001, 1, 0.1735),
        Weight(1.8631, 0, 5, 0.4608),
        Weight(0.6162, 0, 1, 0.311),
        Weight(1.0869, 1, 7, 0.864),
        # w23 to w26 shape the fast and the slow curve.
        Weight(0.1567, 0.01, 0.25, 0.0418),
        Weight(0.0801, 0.01, 0.95, 0.2596),
        Weight(0.2421, 0.2, 0.85, 0.0798),
        Weight(0.9464, 0.5, 0.99, 0.0682),
        # w27 to w31 set the share of each curve.
        Weight(0.1433, 0.01, 1, 0.1282),
        Weight(0.7145, 0.1, 1, 0.1397),
        Weight(0, 0, 0.9, 0.1407),
        Weight(0.5667, 0.1, 1.1, 0.1489),
        Weight(0.3734, 0, 1, 0.2),
        # w32 makes the slow curve depend on difficulty, and w33 makes the fast decay depend on stability.
        Weight(0.5333, 0, 0.6, 0.15),
        Weight(0.3048, 0, 0.6, 0.15),
    )

    def first_memory(self, rating: Number) -> Fsrs7Memory:
        stability = by_rating(rating, *self.w[:4])
        return _bounded(stability, 0.8 * stability, self._first_difficulty(rating))

    def recall(self, memory: Fsrs7Memory, days: Number) -> Number:
        return self.curve(memory).recall(days)

    def curve(self, memory: Fsrs7Memory) -> Fsrs7Curve:
        w, (slow, fast, d) = self.w, memory
        odds_of_slow = w[28] / w[27] * slow ** w[30] * fast ** w[29] * exp((d - 5) * (w[31] - 0.5))
        slow_rate = (w[26] ** (-1 / w[24]) - 1) * exp((d - 5) * (w[32] - 0.3)) / slow
        return Fsrs7Curve(1 / (1 + odds_of_slow), *self._fast_curve(fast), slow_rate, w[24])

    def updated(self, memory: Fsrs7Memory, rating: Number, days: Number, recall: Number) -> Fsrs7Memory:
        d, (rate, decay) = memory.difficulty, self._fast_curve(memory.fast)
        slow = self._next_stability(_SLOW, memory.slow, d, rating, recall)
        fast = self._next_stability(_FAST, memory.fast, d, rating, (1 + rate * days) ** -decay)
        step = -self.w[6] * (rating - 3) * where(rating == 1, recall + 0.1, 1)
        d = 0.01 * self._first_difficulty(4) + 0.99 * (d + step * (10 - d) / 9)
        return _bounded(slow, where(rating == 1, minimum(fast, 0.8 * slow), fast), d)

    def assumed_memory(self, stability: float, difficulty: float) -> Fsrs7Memory:
        return _bounded(stability, 0.8 * stability, difficulty)

    @classmethod
    def constrained(cls, w: Floats, history: History) -> Floats:
        w = with_rising_first_stabilities(w, history)
        w[0], w[26] = min(w[0], 50), max(w[25], w[26])
        return w

    def _first_difficulty(self, rating: Number) -> Number:
        return self.w[4] - exp(self.w[5] * (rating - 1)) + 1

    def _fast_curve(self, fast: Number) -> tuple[Number, Number]:
        decay = clip(self.w[23] * fast ** (self.w[33] - 0.3), 0.01, 0.95)
        return (exp(minimum(-log(self.w[25]) / decay, 60)) - 1) / fast, decay

    def _next_stability(
        self, first_weight: int, s: Number, d: Number, rating: Number, recall: Number
    ) -> Number:
        w = self.w[first_weight : first_weight + 8]
        growth = exp(w[0] - 1.5) * (11 - d) * s ** -w[1] * (exp(w[2] * (1 - recall)) - 1)
        after_lapse = minimum(s, w[3] * ((s + 1) ** w[4] - 1) * exp(w[5] * (1 - recall)))
        return where(rating > 1, s * (1 + growth * by_rating(rating, 1, w[6], 1, w[7])), after_lapse)


def _bounded(slow: Number, fast: Number, difficulty: Number) -> Fsrs7Memory:
    return Fsrs7Memory(
        clip(slow, MIN_STABILITY, MAX_STABILITY),
        clip(fast, MIN_STABILITY, MAX_STABILITY),
        clip(difficulty, 1.0, 10.0),
    )

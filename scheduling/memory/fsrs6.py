"""FSRS-6, the model that schedules. `fsrs6_kernel` is its twin for fitting."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, isfinite, log
from typing import NamedTuple, Self

from core.vocabulary import Rating

NAME = "fsrs-6"
MIN_STABILITY, MAX_STABILITY = 0.001, 36_500.0

# Default, lowest, highest, and the spread among learners, as published by open-spaced-repetition.
_TABLE = (
    (0.212, 0.001, 100.0, 6.43),  # w0-w3: stability after a first Again, Hard, Good, Easy
    (1.2931, 0.001, 100.0, 9.66),
    (2.3065, 0.001, 100.0, 17.58),
    (8.2956, 0.001, 100.0, 27.85),
    (6.4133, 1.0, 10.0, 0.57),  # w4-w7: difficulty
    (0.8334, 0.001, 4.0, 0.28),
    (3.0194, 0.001, 4.0, 0.6),
    (0.001, 0.001, 0.75, 0.12),
    (1.8722, 0.0, 4.5, 0.39),  # w8-w10: growth after a pass
    (0.1666, 0.0, 0.8, 0.18),
    (0.796, 0.001, 3.5, 0.33),
    (1.4835, 0.001, 5.0, 0.3),  # w11-w14: what is left after a lapse
    (0.0614, 0.001, 0.25, 0.09),
    (0.2629, 0.001, 0.9, 0.16),
    (1.6483, 0.0, 4.0, 0.57),
    (0.6014, 0.0, 1.0, 0.25),  # w15, w16: Hard and Easy against Good
    (1.8729, 1.0, 6.0, 1.03),
    (0.5425, 0.0, 2.0, 0.31),  # w17-w19: answers on the same day
    (0.0912, 0.0, 2.0, 0.32),
    (0.0658, 0.0, 0.8, 0.14),
    (0.1542, 0.1, 0.8, 0.27),  # w20: decay of the forgetting curve
)
DEFAULTS, LOWEST, HIGHEST, SPREAD = (tuple(column) for column in zip(*_TABLE, strict=True))


class Memory(NamedTuple):
    stability: float
    difficulty: float


@dataclass(frozen=True)
class Fsrs6:
    w: Sequence[float] = DEFAULTS

    @classmethod
    def from_any_version(cls, weights: Sequence[float]) -> Self:
        """From the 17 weights of FSRS-4.5, the 19 of FSRS-5 or the 21 of FSRS-6."""
        if len(weights) not in (17, 19, 21) or not all(map(isfinite, weights)):
            raise ValueError("FSRS weights are 17, 19 or 21 numbers.")
        w = list(weights)
        if len(w) == 17:
            w[4:7] = w[4] + 2 * w[5], log(3 * max(w[5], 0) + 1) / 3, w[6] + 0.5
            w += [0.0, 0.0]
        if len(w) == 19:
            w += [0.0, 0.5]
        return cls(tuple(map(_clip, w, LOWEST, HIGHEST)))

    def recall(self, memory: Memory, elapsed_days: float) -> float:
        return float((1 + self.factor * elapsed_days / memory.stability) ** -self.w[20])

    def days_until(self, memory: Memory, recall: float) -> float:
        return float(memory.stability / self.factor * (recall ** (-1 / self.w[20]) - 1))

    def first_memory(self, rating: int) -> Memory:
        return _bounded(self.w[rating - 1], self._first_difficulty(rating))

    def next_memory(self, memory: Memory, rating: int, elapsed_days: int) -> Memory:
        if elapsed_days < 1:
            stability = self._after_same_day(memory, rating)
        elif rating == Rating.AGAIN:
            stability = self._after_lapse(memory, self.recall(memory, elapsed_days))
        else:
            stability = self._after_pass(memory, self.recall(memory, elapsed_days), rating)
        return _bounded(stability, self._next_difficulty(memory.difficulty, rating))

    def memory_from_sm2(self, ease: float, interval_days: float, retention: float) -> Memory:
        """The state under which SM-2's interval and ease would have been right."""
        w = self.w
        stability = max(interval_days, MIN_STABILITY) * self.factor / (retention ** (-1 / w[20]) - 1)
        growth = exp(w[8]) * stability ** -w[9] * (exp(w[10] * (1 - retention)) - 1)
        return _bounded(stability, 11 - (ease - 1) / growth)

    @property
    def decay(self) -> float:
        return self.w[20]

    @property
    def factor(self) -> float:
        return float(0.9 ** (-1 / self.w[20]) - 1)

    def _first_difficulty(self, rating: int) -> float:
        return self.w[4] - exp(self.w[5] * (rating - 1)) + 1

    def _next_difficulty(self, difficulty: float, rating: int) -> float:
        w = self.w
        stepped = difficulty - w[6] * (rating - 3) * (10 - difficulty) / 9
        return w[7] * self._first_difficulty(Rating.EASY) + (1 - w[7]) * stepped

    def _after_pass(self, memory: Memory, recall: float, rating: int) -> float:
        w, (s, d) = self.w, memory
        button = w[15] if rating == Rating.HARD else w[16] if rating == Rating.EASY else 1
        return float(s * (1 + exp(w[8]) * (11 - d) * s ** -w[9] * (exp(w[10] * (1 - recall)) - 1) * button))

    def _after_lapse(self, memory: Memory, recall: float) -> float:
        w, (s, d) = self.w, memory
        left = w[11] * d ** -w[12] * ((s + 1) ** w[13] - 1) * exp(w[14] * (1 - recall))
        return float(min(left, s * exp(-w[17] * w[18])))

    def _after_same_day(self, memory: Memory, rating: int) -> float:
        w, s = self.w, memory.stability
        change = exp(w[17] * (rating - 3 + w[18])) * s ** -w[19]
        return float(s * (change if rating == Rating.AGAIN else max(change, 1)))


def _clip(value: float, lowest: float, highest: float) -> float:
    return min(max(value, lowest), highest)


def _bounded(stability: float, difficulty: float) -> Memory:
    return Memory(_clip(stability, MIN_STABILITY, MAX_STABILITY), _clip(difficulty, 1.0, 10.0))

"""A general forgetting curve that can represent each base model and the context model."""

from collections.abc import Sequence
from math import log
from typing import Any, NamedTuple, Self

from scheduling.memory.bases import EQUAL_MIX
from scheduling.memory.maths import Number, clip, exp, logit, maximum, minimum, sigmoid, where

P_LIMIT = 1e-4
SHORTEST_DAYS, LONGEST_DAYS = 1e-5, 36_500.0
# After a pass, recall after a somewhat longer gap is at least what it was at that review, up to this value.
# So a pass on the due day lets the interval grow, while Hard at an early review can still be bad news.
KEPT_RECALL = 0.9


def longer_gap(days: Number) -> Number:
    return 1.1 * days + 0.6


class Correction(NamedTuple):
    """Defines the log odds of recall as `offset` plus the log odds of the bases, weighted by `mix`.

    They are taken at `speed` times the elapsed time. Other cards act on a card only through its speed.
    """

    offset: Number = 0.0
    speed: Number = 1.0
    mix: tuple[Number, ...] = EQUAL_MIX

    @classmethod
    def of(cls, numbers: Sequence[Number]) -> Self:
        return cls(numbers[0], numbers[1], tuple(numbers[2:]))

    @property
    def numbers(self) -> list[Number]:
        return [self.offset, self.speed, *self.mix]


CORRECTION_SIZE = len(Correction().numbers)


class Limit(NamedTuple):
    """An upper limit on a card's recall.

    It is 100% until `start_days`, falls in a straight line to 90% at `days`, and then by a power law.
    """

    start_days: Number
    days: Number
    rate: Number
    decay: Number

    def recall(self, days: Number) -> Number:
        share = clip((days - self.start_days) / (self.days - self.start_days), 0.0, 1.0)
        return (1 - 0.1 * share) * (1 + self.rate * maximum(days - self.days, 0)) ** -self.decay

    def days_until(self, recall: Number) -> Number:
        straight = self.start_days + minimum(10 * (1 - recall), 1) * (self.days - self.start_days)
        return straight + maximum((recall / 0.9) ** (-1 / self.decay) - 1, 0) / self.rate


def log_odds(recall: Number) -> Number:
    return logit(clip(recall, P_LIMIT, 1 - P_LIMIT))


class BlendedCurve(NamedTuple):
    """The forgetting curve of one card, which combines the curves of the bases by a `Correction`."""

    curves: tuple[Any, ...]
    correction: Correction

    def parts(self, days: Number) -> tuple[Number, ...]:
        """Return each base's log odds of recall after `days`."""
        return tuple(log_odds(curve.recall(days)) for curve in self.curves)

    def log_odds(self, days: Number) -> Number:
        total, speed, mix = self.correction
        for weight, curve in zip(mix, self.curves, strict=True):
            total = total + weight * log_odds(curve.recall(days * speed))
        return total

    def recall(self, days: Number) -> Number:
        return sigmoid(self.log_odds(days))

    def days_until(self, recall: Number) -> Number:
        """Return the number of days after which the curve falls to `recall`.

        The log odds are nearly linear in the log of time, so six steps of bisection and four steps of linear
        interpolation are enough.
        """
        goal, early, late = logit(recall), log(SHORTEST_DAYS), log(LONGEST_DAYS)
        above, below = self.log_odds(SHORTEST_DAYS) - goal, self.log_odds(LONGEST_DAYS) - goal
        for step in range(10):
            share = 0.5 if step < 6 else clip(above / maximum(above - below, 1e-12), 0, 1)
            middle = early + share * (late - early)
            gap = self.log_odds(exp(middle)) - goal
            early, above = where(gap > 0, middle, early), where(gap > 0, gap, above)
            late, below = where(gap > 0, late, middle), where(gap > 0, below, gap)
        return exp(middle)

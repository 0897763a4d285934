"""A general forgetting curve that can represent FSRS-6, FSRS-7 and the context model."""

from math import log
from typing import NamedTuple

from scheduling.memory.maths import Number, clip, exp, logit, maximum, sigmoid, where
from scheduling.memory.models.fsrs7 import Fsrs7Curve

P_LIMIT = 1e-4
SHORTEST_DAYS, LONGEST_DAYS = 1e-5, 36_500.0


class Correction(NamedTuple):
    """Defines the log odds of recall as `offset` plus a weighted sum of FSRS-6's and FSRS-7's log odds."""

    offset: Number = 0.0
    fsrs6_weight: Number = 0.5
    fsrs7_weight: Number = 0.5


def log_odds(recall: Number) -> Number:
    return logit(clip(recall, P_LIMIT, 1 - P_LIMIT))


class BlendedCurve(NamedTuple):
    """The forgetting curve of one card, which combines its FSRS-6 and FSRS-7 curves by a `Correction`."""

    rate: Number  # `rate` and `decay` define FSRS-6's curve, (1 + rate · days) ** -decay.
    decay: Number
    fsrs7: Fsrs7Curve
    correction: Correction

    def parts(self, days: Number) -> tuple[Number, Number]:
        """Return FSRS-6's and FSRS-7's log odds of recall after `days`."""
        return log_odds((1 + self.rate * days) ** -self.decay), log_odds(self.fsrs7.recall(days))

    def log_odds(self, days: Number) -> Number:
        fsrs6, fsrs7 = self.parts(days)
        return (
            self.correction.offset
            + self.correction.fsrs6_weight * fsrs6
            + self.correction.fsrs7_weight * fsrs7
        )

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

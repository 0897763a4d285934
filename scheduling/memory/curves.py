"""A general forgetting curve that can represent FSRS-6, FSRS-7 and the context model."""

from math import log
from typing import NamedTuple

from scheduling.memory.maths import Number, clip, exp, logit, maximum, minimum, sigmoid, where
from scheduling.memory.models.fsrs7 import Fsrs7Curve

P_LIMIT = 1e-4
SHORTEST_DAYS, LONGEST_DAYS = 1e-5, 36_500.0
# After a pass, recall after a somewhat longer gap is at least what it was at that review, up to this value.
# So a pass on the due day lets the interval grow, while Hard at an early review can still be bad news.
KEPT_RECALL = 0.9


def longer_gap(days: Number) -> Number:
    return 1.1 * days + 0.6


class Correction(NamedTuple):
    """Defines the log odds of recall as `offset` plus a weighted sum of FSRS-6's and FSRS-7's log odds.

    Both are taken at `speed` times the elapsed time. Other cards act on a card only through its speed.
    """

    offset: Number = 0.0
    fsrs6_weight: Number = 0.5
    fsrs7_weight: Number = 0.5
    speed: Number = 1.0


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
    """The forgetting curve of one card, which combines its FSRS-6 and FSRS-7 curves by a `Correction`."""

    rate: Number  # `rate` and `decay` define FSRS-6's curve, (1 + rate · days) ** -decay.
    decay: Number
    fsrs7: Fsrs7Curve
    correction: Correction

    def parts(self, days: Number) -> tuple[Number, Number]:
        """Return FSRS-6's and FSRS-7's log odds of recall after `days`."""
        return log_odds((1 + self.rate * days) ** -self.decay), log_odds(self.fsrs7.recall(days))

    def log_odds(self, days: Number) -> Number:
        fsrs6, fsrs7 = self.parts(days * self.correction.speed)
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

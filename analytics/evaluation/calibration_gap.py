"""Tests whether predicted recall is right on average.

The confidence interval allows for the correlation between the outcomes of one day.
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from analytics.evaluation.distributions import t_limit
from scheduling.memory.history import Floats, Ints, Mask

TOLERANCE = 0.03
_MIN_DAYS = 3


class Verdict(StrEnum):
    WELL_CALIBRATED = "well_calibrated"
    TOO_HIGH = "too_high"
    TOO_LOW = "too_low"
    NOT_ENOUGH_DATA = "not_enough_data"


class Gap(NamedTuple):
    """Actual minus predicted recall, with its confidence interval. The limits are None with too few days."""

    value: float
    low: float | None = None
    high: float | None = None

    @property
    def verdict(self) -> Verdict:
        if self.low is None or self.high is None:
            return Verdict.NOT_ENOUGH_DATA
        if -TOLERANCE <= self.low <= self.high <= TOLERANCE:
            return Verdict.WELL_CALIBRATED
        if self.high < 0:
            return Verdict.TOO_HIGH
        return Verdict.TOO_LOW if self.low > 0 else Verdict.NOT_ENOUGH_DATA


def gap_of(recalled: Mask, predicted: Floats, days: Ints, confidence: float = 0.95) -> Gap:
    day = np.unique(days, return_inverse=True)[1]
    chance_variance = float((predicted * (1 - predicted)).sum())
    errors = np.bincount(day, recalled - predicted).astype(float)
    return gap_of_days(np.bincount(day), errors, chance_variance, confidence)


def gap_of_days(reviews: Ints, errors: Floats, chance_variance: float, confidence: float = 0.95) -> Gap:
    """Return the gap from daily totals.

    `reviews` holds each day's number of reviews, and `errors` each day's sum of outcome minus prediction.
    `chance_variance` is the sum of p(1 - p) over all reviews.
    """
    value = float(errors.sum() / reviews.sum())
    by_day = errors - value * reviews
    if (count := len(by_day)) < _MIN_DAYS:
        return Gap(value)
    # A few days can have similar errors by chance, for example if none has a lapse. The variance is therefore
    # raised to at least that of independent reviews.
    variance = max((by_day**2).sum() * count / (count - 1), chance_variance)
    half_width = float(t_limit(count - 1, confidence) * np.sqrt(variance) / reviews.sum())
    return Gap(value, value - half_width, value + half_width)

"""Whether predictions are right on the whole, allowing for good and bad days."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from scheduling.memory.history import Floats, Ints, Mask

TOLERANCE = 0.03
_MIN_DAYS = 3


class Verdict(StrEnum):
    WELL_CALIBRATED = "well_calibrated"
    TOO_HIGH = "too_high"
    TOO_LOW = "too_low"
    NOT_ENOUGH_DATA = "not_enough_data"


class Gap(NamedTuple):
    """Actual less predicted recall, with its interval."""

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
    """From each day's number of reviews and sum of errors, and the sum of p(1 - p) over all."""
    value = float(errors.sum() / reviews.sum())
    by_day = errors - value * reviews
    if (count := len(by_day)) < _MIN_DAYS:
        return Gap(value)
    # A few days without a lapse agree by luck, so the variance is at least that of independent reviews.
    variance = max((by_day**2).sum() * count / (count - 1), chance_variance)
    reach = float(stdtrit(count - 1, (1 + confidence) / 2) * np.sqrt(variance) / reviews.sum())
    return Gap(value, value - reach, value + reach)

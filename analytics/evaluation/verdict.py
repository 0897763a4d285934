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
        return (
            Verdict.TOO_HIGH
            if self.high < 0
            else Verdict.TOO_LOW
            if self.low > 0
            else Verdict.NOT_ENOUGH_DATA
        )


def gap_of(recalled: Mask, predicted: Floats, days: Ints, confidence: float = 0.95) -> Gap:
    errors = recalled - predicted
    value, by_day = (
        float(errors.mean()),
        np.bincount(np.unique(days, return_inverse=True)[1], errors - errors.mean()),
    )
    if (count := len(by_day)) < _MIN_DAYS:
        return Gap(value)
    # A few days without a lapse agree by luck, so the variance is at least that of independent reviews.
    variance = max((by_day**2).sum() * count / (count - 1), (predicted * (1 - predicted)).sum())
    reach = float(stdtrit(count - 1, (1 + confidence) / 2) * np.sqrt(variance) / len(errors))
    return Gap(value, value - reach, value + reach)

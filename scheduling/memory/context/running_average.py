"""A running average in which older entries count less.

An average is an array of three floats: the sum of the values, the sum of the weights, and the time of the
last entry in days.
"""

from math import exp, inf
from typing import NamedTuple

from scheduling.memory.history import Floats

SIZE = 3


class Decay(NamedTuple):
    """The settings of a running average."""

    # The mean includes an extra entry of 0 with this weight, so a few entries cannot move it far from 0.
    prior_weight: float
    per_entry: float = 1.0  # Each new entry multiplies the earlier entries by this factor.
    days: float = inf  # Entries also shrink by a factor of e in this number of days.


def add(average: Floats, decay: Decay, now: float, value: float, weight: float) -> None:
    kept = decay.per_entry * _time_decay(average, decay, now)
    average[0], average[1], average[2] = average[0] * kept + value, average[1] * kept + weight, now


def mean(average: Floats, decay: Decay, now: float) -> float:
    remaining = _time_decay(average, decay, now)
    return float(average[0] * remaining / (average[1] * remaining + decay.prior_weight))


def total(average: Floats, decay: Decay, now: float) -> tuple[float, float]:
    """Return the sum of the values and the sum of the weights, both decayed to the time `now`."""
    remaining = _time_decay(average, decay, now)
    return float(average[0] * remaining), float(average[1] * remaining)


def _time_decay(average: Floats, decay: Decay, now: float) -> float:
    return exp(-max(0.0, now - average[2]) / decay.days)

"""Picks a due day within the fuzz range, without using the database.

It prefers days that have few reviews, are far from the due days of siblings, and are not easy days.
"""

from bisect import bisect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from core.basics.days import Day, to_date

# Longer intervals are not balanced, because most reviews of such distant days are not scheduled yet.
BALANCED_DAYS = 90
_SIBLING_DAYS = 5  # A day counts less if a sibling is due within this many days.
_AVOIDED_WEIGHT = 1e-12  # A day to avoid gets this weight, which is lower than that of even the busiest day.


@dataclass(frozen=True)
class LoadBalancer:
    today: Day
    # Each weekday, starting with Monday, has 1 for a normal load, 0.5 for reduced or 0 for minimum.
    easy_days: Sequence[float]
    # This maps each day to its number of due cards. It is None if load balancing is off.
    load: Mapping[Day, int] | None
    sibling_days: Collection[Day]

    def choose(self, intervals: range, draw: float) -> int:
        """Pick one of `intervals` at random by weight. `draw` is a uniform random number in [0, 1)."""
        days = [self.today + interval for interval in intervals]
        load = self.load if intervals[-1] <= BALANCED_DAYS else None
        near = [day for day in self.sibling_days if days[0] - _SIBLING_DAYS < day < days[-1] + _SIBLING_DAYS]
        weights = [_sibling_weight(day, near) for day in days] if near else [1.0] * len(days)
        if min(self.easy_days) < 1:
            weights = [
                self._easy_day_weight(day, days, load) * each for day, each in zip(days, weights, strict=True)
            ]
        if load is not None:
            weights = [
                weight * (load.get(day, 0) + 1) ** -2.15 * interval**-3.0
                for weight, day, interval in zip(weights, days, intervals, strict=True)
            ]
        totals = list(accumulate(weights))
        return intervals[min(bisect(totals, draw * totals[-1]), len(intervals) - 1)]

    def _easy_day_weight(self, day: Day, days: Sequence[Day], load: Mapping[Day, int] | None) -> float:
        share = self._weekday_share(day)
        if load is None or not 0 < share < 1:
            return max(share, _AVOIDED_WEIGHT)
        # Balancing would fill a reduced day as much as any other, so the day is avoided once it has its share
        # of the normal load.
        others = [other for other in days if other != day]
        normal_load = sum(load.get(other, 0) for other in others) / (
            sum(map(self._weekday_share, others)) or 1
        )
        return 1.0 if load.get(day, 0) < share * normal_load else _AVOIDED_WEIGHT

    def _weekday_share(self, day: Day) -> float:
        return self.easy_days[to_date(day).weekday()]


def _sibling_weight(day: Day, sibling_days: Collection[Day]) -> float:
    nearest = min([abs(day - other) for other in sibling_days])
    return max(min(nearest / _SIBLING_DAYS, 1.0), _AVOIDED_WEIGHT**2)

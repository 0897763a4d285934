"""Picks a day within the fuzz range: a quiet one, away from siblings, and not an easy day. Pure."""

from bisect import bisect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from core.domain.days import Day, to_date

BALANCED_DAYS = 90  # Further off, most of a day's load has yet to be scheduled.
_AVOIDED = 1e-12  # Below the weight of even the busiest day.


@dataclass(frozen=True)
class LoadBalancer:
    today: Day
    easy_days: Sequence[float]  # Monday first: 1 normal, 0.5 reduced, 0 minimum.
    load: Mapping[Day, int] | None  # Cards due on each day; None if the load is not to be balanced.
    sibling_days: Collection[Day]

    def choose(self, intervals: range, draw: float) -> int:
        """`draw` is uniform in [0, 1)."""
        days = [self.today + interval for interval in intervals]
        load = self.load if intervals[-1] <= BALANCED_DAYS else None
        weights = [self._ease(day, days, load) * self._distance_from_siblings(day) for day in days]
        if load is not None:
            weights = [
                weight * (load.get(day, 0) + 1) ** -2.15 * interval**-3.0
                for weight, day, interval in zip(weights, days, intervals, strict=True)
            ]
        totals = list(accumulate(weights))
        return intervals[min(bisect(totals, draw * totals[-1]), len(intervals) - 1)]

    def _ease(self, day: Day, days: Sequence[Day], load: Mapping[Day, int] | None) -> float:
        share = self._share(day)
        if load is None or not 0 < share < 1:
            return max(share, _AVOIDED)
        # Balancing would fill a reduced day like any other, so it closes once it has its share.
        others = [other for other in days if other != day]
        normal_load = sum(load.get(other, 0) for other in others) / (sum(map(self._share, others)) or 1)
        return 1.0 if load.get(day, 0) < share * normal_load else _AVOIDED

    def _share(self, day: Day) -> float:
        return self.easy_days[to_date(day).weekday()]

    def _distance_from_siblings(self, day: Day) -> float:
        nearest = min((abs(day - other) for other in self.sibling_days), default=5)
        return max(min(nearest / 5, 1.0), _AVOIDED**2)

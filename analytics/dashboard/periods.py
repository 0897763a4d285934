"""Groups study days into few enough periods to draw."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np

from core.domain.days import to_date
from scheduling.memory.history import Ints

MOST_PERIODS = 40
_UNITS: dict[str, tuple[int, Callable[[date], date]]] = {  # The most days in one, and where it starts.
    "day": (1, lambda day: day),
    "week": (7, lambda day: day - timedelta(days=day.weekday())),
    "month": (31, lambda day: day.replace(day=1)),
    "quarter": (92, lambda day: date(day.year, day.month - (day.month - 1) % 3, 1)),
    "year": (366, lambda day: date(day.year, 1, 1)),
}


class Periods(NamedTuple):
    unit: str
    starts: list[date]
    of_day: Ints  # For each of the days given.

    def split(self, rows: Ints) -> Iterator[tuple[date, Ints]]:
        order = np.argsort(self.of_day.astype(np.int16), kind="stable")  # Small integers sort by radix.
        return zip(self.starts, np.split(rows[order], np.cumsum(np.bincount(self.of_day))[:-1]), strict=False)

    @property
    def axis(self) -> dict[str, Any]:
        return {
            "type": "date",
            "showgrid": False,
            "nticks": 5,
            "tickformat": "%-d %b" if self.unit == "day" else "",
        }

    def broken_at_gaps(self, starts: list[date], values: list[Any]) -> list[Any]:
        """With None between periods that do not touch, so that no line is drawn through unknown ground."""
        longest, broken = _UNITS[self.unit][0], []
        for before, start, value in zip([None, *starts], starts, values, strict=False):
            broken += [None, value] if before and (start - before).days > longest else [value]
        return broken


def periods_of(days: Ints, *, at_least: int = 0) -> Periods:
    """The finest unit that gives few enough periods, with `at_least` so many rows in a typical one."""
    distinct, place = distinct_days(days)
    dates = [to_date(day) for day in distinct.tolist()]
    for unit, (_, start_of) in _UNITS.items():
        starts, index = np.unique([start_of(each).toordinal() for each in dates], return_inverse=True)
        found = Periods(unit, [date.fromordinal(each) for each in starts.tolist()], index[place])
        if len(starts) < 2 or (
            len(starts) <= MOST_PERIODS and np.median(np.bincount(found.of_day)) >= at_least
        ):
            break
    return found


def distinct_days(days: Ints) -> tuple[Ints, Ints]:
    """In order, and each given day's place among them. Counting is quicker than the sort in `np.unique`."""
    first = days.min(initial=0)
    occurs = np.bincount(days - first) > 0
    return np.flatnonzero(occurs) + first, (np.cumsum(occurs) - 1)[days - first]

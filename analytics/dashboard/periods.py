"""Groups study days into days, weeks, months, quarters or years, so that a chart has few enough points."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np

from core.basics.days import to_date
from scheduling.memory.history import Floats, Ints

MAX_PERIODS = 40
# Each unit has a maximum length in days, and a function that returns the start of a date's period.
_UNITS: dict[str, tuple[int, Callable[[date], date]]] = {
    "day": (1, lambda day: day),
    "week": (7, lambda day: day - timedelta(days=day.weekday())),
    "month": (31, lambda day: day.replace(day=1)),
    "quarter": (92, lambda day: date(day.year, day.month - (day.month - 1) % 3, 1)),
    "year": (366, lambda day: date(day.year, 1, 1)),
}
_TICK_FORMATS = {"day": "%-d %b", "week": "%-d %b<br>%Y", "year": "%Y"}


class Periods(NamedTuple):
    unit: str
    starts: list[date]
    # For each day that was passed to `periods_of`, this holds the index of its period in `starts`.
    period_index: Ints

    def split(self, rows: Ints) -> Iterator[tuple[date, Ints]]:
        # NumPy sorts 16-bit integers with radix sort, which is faster.
        order = np.argsort(self.period_index.astype(np.int16), kind="stable")
        return zip(
            self.starts, np.split(rows[order], np.cumsum(np.bincount(self.period_index))[:-1]), strict=False
        )

    @property
    def axis(self) -> dict[str, Any]:
        return {
            "type": "date",
            "showgrid": False,
            "nticks": 5,
            "tickangle": 0,
            "tickformat": _TICK_FORMATS.get(self.unit, "%b<br>%Y"),
        }

    def search(self, start: date) -> str:
        """Return the search for the cards that were answered in the period."""
        longest, start_of = _UNITS[self.unit]
        return f"rated:{start}..{start_of(start + timedelta(days=longest)) - timedelta(days=1)}"

    def search_for_forgotten(self, start: date) -> str:
        return f"{self.search(start)}:1"

    def with_gaps(self, starts: list[date], values: list[Any]) -> list[Any]:
        """Return the values with None between periods that are not adjacent.

        Plotly then draws no line across periods without data.
        """
        longest, result = _UNITS[self.unit][0], []
        for before, start, value in zip([None, *starts], starts, values, strict=False):
            result += [None, value] if before and (start - before).days > longest else [value]
        return result


def periods_of(days: Ints, *, at_least: int = 0, counts: Floats | None = None) -> Periods:
    """Group the days by the shortest suitable unit.

    A unit is suitable if it gives at most `MAX_PERIODS` periods, and their median number of rows is
    `at_least` or more. `counts` says how many rows each of `days` stands for.
    """
    distinct, day_index = distinct_days(days)
    dates = [to_date(day) for day in distinct.tolist()]
    for unit, (_, start_of) in _UNITS.items():
        starts, index = np.unique([start_of(each).toordinal() for each in dates], return_inverse=True)
        found = Periods(unit, [date.fromordinal(each) for each in starts.tolist()], index[day_index])
        if len(starts) < 2 or (
            len(starts) <= MAX_PERIODS and np.median(np.bincount(found.period_index, counts)) >= at_least
        ):
            break
    return found


def distinct_days(days: Ints) -> tuple[Ints, Ints]:
    """Return the sorted distinct days, and the index of each input day among them.

    This equals `np.unique` with `return_inverse`, but counting is faster than sorting.
    """
    first = days.min(initial=0)
    occurs = np.bincount(days - first) > 0
    return np.flatnonzero(occurs) + first, (np.cumsum(occurs) - 1)[days - first]

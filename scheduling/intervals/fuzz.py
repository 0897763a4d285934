"""Varies intervals slightly, so that cards learned on the same day do not keep coming due together."""

from math import floor, inf

_SHARE_OF_EACH_PART = ((2.5, 7.0, 0.15), (7.0, 20.0, 0.10), (20.0, inf, 0.05))


def whole_days(days: float) -> int:
    return floor(days + 0.5)  # `round` would round 2.5 down to 2.


def fuzz_range(days: float, lowest: int, highest: int) -> range:
    """Return the intervals that fuzz may choose instead of `days`, limited to `lowest` and `highest`."""
    lowest = min(lowest, highest)
    days = min(max(days, lowest), highest)
    parts = (share * max(0.0, min(days, end) - start) for start, end, share in _SHARE_OF_EACH_PART)
    reach = 1 + sum(parts) if days >= 2.5 else 0
    return range(max(whole_days(days - reach), lowest), min(whole_days(days + reach), highest) + 1)


def shortest_after(previous_days: int, days: float, highest: int) -> int:
    """Return the shortest interval that fuzz may choose after a passed review.

    If the ideal interval `days` is longer than the previous one, the result is longer too. Otherwise the
    previous interval is the minimum, unless it lies above the fuzz range.
    """
    if whole_days(days) > previous_days:
        return previous_days + 1
    return previous_days if previous_days <= fuzz_range(days, 1, highest)[-1] else 1

"""Spreads intervals a little, so that cards learned together do not stay together."""

from math import floor, inf

_SHARE_OF_EACH_PART = ((2.5, 7.0, 0.15), (7.0, 20.0, 0.10), (20.0, inf, 0.05))


def whole_days(days: float) -> int:
    return floor(days + 0.5)  # `round` would take 2.5 down.


def fuzz_range(days: float, lowest: int, highest: int) -> range:
    """The intervals that are as good as `days`, within the bounds."""
    lowest = min(lowest, highest)
    days = min(max(days, lowest), highest)
    parts = (share * max(0.0, min(days, end) - start) for start, end, share in _SHARE_OF_EACH_PART)
    reach = 1 + sum(parts) if days >= 2.5 else 0
    return range(max(whole_days(days - reach), lowest), min(whole_days(days + reach), highest) + 1)


def shortest_after(previous_days: int, days: float, highest: int) -> int:
    """Fuzz may not take away growth that was earned, nor shrink an interval that need not shrink."""
    if whole_days(days) > previous_days:
        return previous_days + 1
    return previous_days if previous_days <= fuzz_range(days, 1, highest)[-1] else 1

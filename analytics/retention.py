"""True retention over time: how often a card that had waited a day or more was remembered."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from django.db.models import Count, Q, QuerySet, Sum

from analytics.evaluation.calibration import wilson_interval
from core.days import DAY_S, to_date
from core.models import Review, User
from core.vocabulary import Phase, Rating

_MAX_POINTS = 40
_PERIODS: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(days=day.weekday()),
    "month": lambda day: day.replace(day=1),
    "quarter": lambda day: date(day.year, day.month - (day.month - 1) % 3, 1),
    "year": lambda day: date(day.year, 1, 1),
}


@dataclass(frozen=True)
class Period:
    start: date
    n: int
    actual: float
    low: float
    high: float
    desired: float | None  # Known only for answers given here.


@dataclass(frozen=True)
class RetentionSeries:
    unit: str
    n: int
    actual: float | None
    periods: list[Period]


def retention_answers(user: User) -> QuerySet[Review]:
    """The answers that Anki's true retention counts."""
    reviewed = Q(phase_before=Phase.REVIEW, ahead=False) | Q(interval_before_s__gte=DAY_S)
    return Review.objects.owned_by(user).answers().filter(reviewed)


def retention_over_time(user: User) -> RetentionSeries:
    totals = (
        retention_answers(user)
        .values_list("study_day")
        .order_by("study_day")
        .annotate(
            n=Count("pk"),
            passed=Count("pk", filter=Q(rating__gt=Rating.AGAIN)),
            aimed=Count("desired_retention"),
            aim_sum=Sum("desired_retention", default=0.0),
        )
    )
    days = [(to_date(day), sums) for day, *sums in totals]
    unit = next(
        (
            unit
            for unit, start_of in _PERIODS.items()
            if len({start_of(day) for day, _ in days}) <= _MAX_POINTS
        ),
        "year",
    )
    periods = []
    for start, group in groupby(days, key=lambda pair: _PERIODS[unit](pair[0])):
        n, passed, aimed, aim_sum = map(sum, zip(*(sums for _, sums in group), strict=True))
        periods.append(
            Period(start, n, passed / n, *wilson_interval(passed, n), aim_sum / aimed if aimed else None)
        )
    total = sum(period.n for period in periods)
    return RetentionSeries(
        unit, total, sum(p.n * p.actual for p in periods) / total if total else None, periods
    )

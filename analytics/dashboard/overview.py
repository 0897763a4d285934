"""Answers the four questions of the dashboard's first page, each with one sentence and one chart."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

import numpy as np

from analytics.dashboard import figures
from analytics.dashboard.calibration import untested_message
from analytics.dashboard.chart import COUNT, DATE, MIN_CHART_REVIEWS, MIN_POINT_REVIEWS, PERCENT, Chart
from analytics.dashboard.data import DashboardData
from analytics.dashboard.day_sums import DaySums, sum_days
from analytics.dashboard.habits import pace_of
from analytics.dashboard.periods import periods_of
from analytics.dashboard.stored_sums import LearnerSums
from analytics.dashboard.weakest import weakest
from analytics.dashboard.workload import due_counts, due_day_links
from analytics.evaluation.calibration import wilson_interval
from analytics.evaluation.calibration_gap import TOLERANCE, Verdict, gap_of_days
from core.basics.days import to_date
from core.change_feed.changes import feed_of
from core.text.plain import counted, percent
from core.web.plotting import Figure
from scheduling.fitting.reports import last_fit
from scheduling.memory.history import Floats
from scheduling.retention.policy import policy_of, retentions_in_force

_RECENT_DAYS, _ENOUGH_RECENT_REVIEWS = 90, 200
_REVIEWS_PER_POINT = 50
_DAYS_AHEAD = 14
_NOTICEABLE = 0.02
_CLEAR_GAIN = 0.05
_TRUST = {
    Verdict.WELL_CALIBRATED: "Yes",
    Verdict.TOO_HIGH: "They are too hopeful",
    Verdict.TOO_LOW: "They are too cautious",
    Verdict.NOT_ENOUGH_DATA: "It is too early to say",
}


def sums_for(data: DashboardData) -> DaySums:
    return sum_days(data) if any(data.filters) else LearnerSums(data.user, data.now_ms).days


def on_target(data: DashboardData, sums: DaySums) -> Chart:
    sums = sums.select(sums.reviews > 0)
    if waiting := _too_early(int(sums.reviews.sum())):
        return waiting
    recent, when = sums.select(sums.day > data.today - _RECENT_DAYS), f"in the last {_RECENT_DAYS} days"
    if data.filters.days:
        when = f"in the last {counted(data.filters.days, 'day')}"
    elif recent.reviews.sum() >= _ENOUGH_RECENT_REVIEWS:
        sums = recent
    else:
        when = "so far"
    reviews, passed, present = int(sums.reviews.sum()), int(sums.passed.sum()), _present_target(data)
    # Imported reviews do not say what the learner aimed for, so they are compared with the present target.
    targets = sums.target_sum + present * (sums.reviews - sums.with_target)
    actual, target = passed / reviews, float(targets.sum()) / reviews
    if round(100 * actual) >= round(100 * target) - 1:
        verdict = "Yes"
    elif wilson_interval(passed, reviews)[1] >= target:
        verdict = "It is too early to say"
    else:
        verdict = "Nearly" if actual >= target - TOLERANCE else "No"
    rows, figure, links = _over_time(data, sums, sums.reviews, sums.passed, targets, "Your target")
    return Chart(
        f"{verdict}: {when} you remembered {percent(actual, 0)}, and your target "
        f"{'is' if abs(target - present) < 0.005 else 'was'} {percent(target, 0)}.",
        "Most of these reviews were imported, so another app chose their dates."
        if 2 * sums.with_target.sum() < reviews
        else "",
        [("From", DATE), ("Actual", PERCENT), ("Desired", PERCENT), ("Reviews", COUNT)],
        rows,
        figure,
        f"This counts {counted(reviews, 'review')} of cards that you had learned on an earlier day. "
        "Again counts as forgotten, and the other buttons as remembered.",
        links,
    )


def trust(data: DashboardData, sums: DaySums) -> Chart:
    if message := untested_message(data, int(sums.scored.sum()), int(sums.long_term.sum())):
        return Chart("The predictions have not been checked yet.", message)
    sums = sums.select(sums.scored > 0)
    if waiting := _too_early(reviews := int(sums.scored.sum())):
        return waiting
    errors = sums.recalled - sums.predicted_sum
    verdict = gap_of_days(sums.scored.astype(np.int64), errors, float(sums.variance_sum.sum())).verdict
    rows, figure, links = _over_time(data, sums, sums.scored, sums.recalled, sums.predicted_sum, "Expected")
    caution = (
        f"Your settings may have been made from {sums.seen.sum():,.0f} of these reviews, "
        "so they may do worse on new ones."
    )
    return Chart(
        f"{_TRUST[verdict]}: we expected you to remember {percent(sums.predicted_sum.sum() / reviews, 0)}, "
        f"and you remembered {percent(sums.recalled.sum() / reviews, 0)}.",
        caution if sums.seen.any() else "" if any(data.filters) else _benefit_of_tuning(data),
        [("From", DATE), ("Actual", PERCENT), ("Predicted", PERCENT), ("Reviews", COUNT)],
        rows,
        figure,
        f"For each of {counted(reviews, 'review')}, srsweb predicted your chance of remembering the card. "
        "The answer is Yes if, allowing for luck, the two figures are at most 3 in 100 apart.",
        links,
    )


def coming_work(data: DashboardData, sums: DaySums) -> Chart:
    counts, overdue = due_counts(data, _DAYS_AHEAD)
    if not (overdue or any(counts)):
        return Chart("No card is due in the next two weeks.")
    week, dates = overdue + sum(counts[:7]), [to_date(data.today + ahead) for ahead in range(_DAYS_AHEAD)]
    counts[0] += overdue
    links = [data.browse_url("is:due"), *due_day_links(data, _DAYS_AHEAD)[1:]]
    axis = {
        "type": "date",
        "tickformat": "%a<br>%-d %b",
        "tick0": dates[0].isoformat(),
        "dtick": 3 * 86_400_000,
    }
    return Chart(
        f"{counted(week, 'card')} {'is' if week == 1 else 'are'} due in the next 7 days, "
        f"which is about {counted(pace_of(sums).minutes(reviews=week / 7), 'minute')} a day."
        if week
        else "No card is due in the next 7 days.",
        (f"Today’s bar includes {counted(overdue, 'overdue card')}. " if overdue else "")
        + "New cards, and cards that come back a second time, add to this.",
        [("Day", DATE), ("Due", COUNT)],
        list(zip(dates, counts, strict=True)),
        figures.bars(dates, counts, x_axis=axis, y_title="Cards", links=links),
        "Each card counts once, on the day when it is next due. The minutes come from your own recent pace.",
        links,
    )


class Question(NamedTuple):
    text: str
    answer: Callable[[DashboardData, DaySums], Chart]
    details: str  # This names the route of the page that says more.


QUESTIONS = {
    "on-target": Question("Am I remembering what I aim for?", on_target, "dashboard-retention"),
    "trust": Question("Can I trust the predictions?", trust, "dashboard-calibration"),
    "coming-work": Question("How much work is coming?", coming_work, "dashboard-work"),
    "weakest": Question("What am I weakest at?", weakest, "dashboard-cards"),
}


def _too_early(reviews: int) -> Chart | None:
    if (missing := MIN_CHART_REVIEWS - reviews) <= 0:
        return None
    return Chart(
        "It is too early to say.",
        f"This needs {counted(missing, 'more review')} of cards that you learned on an earlier day.",
        missing=missing,
    )


def _present_target(data: DashboardData) -> float:
    if data.filters.deck:
        return policy_of(data.user).of_deck(data.filters.deck).value
    in_force = retentions_in_force(data.user)
    return max(in_force, key=lambda each: len(in_force[each])).value


def _over_time(
    data: DashboardData, sums: DaySums, reviews: Floats, passed: Floats, expected: Floats, expected_name: str
) -> tuple[list[tuple[date, float, float, int]], Figure | None, list[str]]:
    """Return the rows, the figure and the links for a share that is remembered, beside an expected share."""
    periods = periods_of(sums.day, at_least=_REVIEWS_PER_POINT, counts=reviews)
    totals = (np.bincount(periods.period_index, each).tolist() for each in (reviews, passed, expected))
    rows = [
        (start, hits / n, due / n, int(n))
        for start, n, hits, due in zip(periods.starts, *totals, strict=True)
    ]
    links = {start: data.browse_url(periods.search_for_forgotten(start)) for start in periods.starts}
    if not (drawn := [row for row in rows if row[3] >= MIN_POINT_REVIEWS]):
        return rows, None, list(links.values())
    starts, actual, reference, _ = map(list, zip(*drawn, strict=True))
    figure = figures.trend(
        periods, starts, actual, expected_name, reference, [links[each] for each in starts]
    )
    return rows, figure, list(links.values())


def _benefit_of_tuning(data: DashboardData) -> str:
    """Say what the fit in use measured on reviews that it had not seen, or nothing if it is not in use."""
    fit = last_fit(data.user)
    if not (fit and fit.parameters and fit.parameters_id == data.user.active_parameters_id):
        return ""
    if "rmse_bins" not in (scores := fit.scores) or fit.history_has_changed(feed_of(data.user)):
        return ""
    if (gain := 1 - scores["rmse_bins"] / scores["default_rmse_bins"]) < _CLEAR_GAIN:
        return "Your schedule is tuned to you. So far that is no clear gain over the standard settings."
    difference = scores["remembered"] - scores["default_predicted"]
    forgetting = (
        f" You forget {'more slowly' if difference > 0 else 'faster'} than they assume."
        if abs(difference) >= _NOTICEABLE
        else ""
    )
    return (
        f"Tuning to you helps. In a test on your own reviews, its errors were {percent(gain, 0)} smaller "
        f"than with the standard settings.{forgetting}"
    )

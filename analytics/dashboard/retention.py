"""Charts that show how much the learner remembers, compared with their desired retention."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from analytics.dashboard import figures
from analytics.dashboard.calibration import LUCK_SUBTITLE, omitted_note
from analytics.dashboard.chart import (
    COUNT,
    DATE,
    DECIMAL,
    MIN_CHART_REVIEWS,
    MIN_POINT_REVIEWS,
    PERCENT,
    SCORE,
    TEXT,
    Chart,
    placeholder_if_too_few,
)
from analytics.dashboard.data import MATURE_DAYS, DashboardData
from analytics.dashboard.periods import MAX_PERIODS, Periods, periods_of
from analytics.evaluation.calibration import bin_of, wilson_interval
from analytics.evaluation.calibration_gap import TOLERANCE
from core.basics.days import to_date
from core.text.plain import counted, percent
from core.web.plotting import ACCENT, BAND_FILL, MUTED, figure, observed, recall_axis_range
from scheduling.memory.history import Floats, Ints, Mask
from scheduling.memory.models.fsrs import Memory

_DAYS_AGO_RANGES = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "week": (0, 6),
    "month": (0, 29),
    "year": (0, 364),
    "all_time": (0, 10**6),
}
_RANGE_LABELS = ("Today", "Yesterday", "Last 7 days", "Last 30 days", "Last 365 days", "All time")
_CURVE_EDGES = np.geomspace(1 / 256, 256, 17)


@dataclass(frozen=True)
class Period:
    start: date
    n: int
    actual: float
    low: float
    high: float
    desired: float | None


def true_retention_rows(data: DashboardData) -> Ints:
    return np.flatnonzero(data.is_review & data.is_selected)


def scheduled_retention(data: DashboardData, rows: Ints) -> float | None:
    """Return the mean desired retention with which these reviews were scheduled.

    That value is logged with each card's previous answer. Return None unless it is known for more than half
    of the reviews.
    """
    logged_targets = data.scheduled_retention[rows]
    known = logged_targets[~np.isnan(logged_targets)]
    return float(known.mean()) if 2 * len(known) > len(rows) else None


def retention_series(data: DashboardData) -> tuple[Periods, list[Period]]:
    reviews, series = true_retention_rows(data), []
    periods = periods_of(data.history.day[reviews], at_least=MIN_POINT_REVIEWS)
    for start, rows in periods.split(reviews):
        n, passed = len(rows), int(data.history.recalled[rows].sum())
        series.append(
            Period(start, n, passed / n, *wilson_interval(passed, n), scheduled_retention(data, rows))
        )
    return periods, series


def retention_over_time(data: DashboardData) -> Chart:
    reviews = true_retention_rows(data)
    if chart := placeholder_if_too_few(
        "How much do you remember?", len(reviews), " of cards that you learned on an earlier day"
    ):
        return chart
    (periods, series), desired = retention_series(data), scheduled_retention(data, reviews)
    drawn = [each for each in series if each.n >= MIN_POINT_REVIEWS]
    links = {each.start: data.browse_url(periods.search_for_forgotten(each.start)) for each in series}
    target_text = f", and your target was {percent(desired)}" if desired else ""
    unknown = " Imported reviews do not say what you aimed for." * any(
        each.desired is None for each in series
    )
    return Chart(
        f"You remembered {percent(data.history.recalled[reviews].mean(), 1)} of your reviews{target_text}",
        f"Each dot is a {periods.unit}. {LUCK_SUBTITLE}{unknown}{_explain_shortfall(data, reviews, desired)}",
        [
            ("From", DATE),
            ("Actual", PERCENT),
            ("Low", PERCENT),
            ("High", PERCENT),
            ("Desired", PERCENT),
            ("Reviews", COUNT),
        ],
        [(each.start, each.actual, each.low, each.high, each.desired, each.n) for each in series],
        figures.over_time(
            periods,
            [each.start for each in drawn],
            drawn,
            "Your target",
            [each.desired for each in drawn],
            [links[each.start] for each in drawn],
        )
        if drawn
        else None,
        f"This counts {counted(len(reviews), 'answer')} to cards that had been scheduled a day or more "
        "ahead. Anki calls it true retention. The Predictions page counts slightly different reviews. "
        + omitted_note(len(series) - len(drawn), periods.unit),
        list(links.values()),
    )


def _explain_shortfall(data: DashboardData, reviews: Ints, desired: float | None) -> str:
    """Return a sentence if the model itself predicted less than the desired retention, or else "".

    Without the sentence, learners could mistake a missed target for a badly calibrated model.
    """
    if not desired:
        return ""
    scored = reviews[np.isin(reviews, data.scored_rows, kind="table")]
    if len(scored) < MIN_CHART_REVIEWS or (expected := data.predicted[scored].mean()) > desired - TOLERANCE:
        return ""
    return f" We expected only {percent(expected, 1)}, which happens when cards are studied late."


def true_retention_counts(data: DashboardData) -> dict[str, dict[str, int]]:
    age, passed, mature = data.today - data.history.day, data.history.recalled, data.is_mature
    kinds = {
        "young_passed": ~mature & passed,
        "young_failed": ~mature & ~passed,
        "mature_passed": mature & passed,
        "mature_failed": mature & ~passed,
    }

    def counts(chosen: Mask) -> dict[str, int]:
        return {name: int((chosen & kind).sum()) for name, kind in kinds.items()}

    # After the learner moves to a time zone further west, an answer's study day can be later than today. Such
    # an answer counts as today's.
    return {
        name: counts(data.is_review & (age.clip(0) >= least) & (age <= most))
        for name, (least, most) in _DAYS_AGO_RANGES.items()
    }


def true_retention(data: DashboardData) -> Chart:
    def share(passed: int, failed: int) -> float | None:
        return passed / (passed + failed) if passed + failed else None

    rows = []
    for name, counts in zip(_RANGE_LABELS, true_retention_counts(data).values(), strict=True):
        young_passed, young_failed, mature_passed, mature_failed = counts.values()
        overall = share(young_passed + mature_passed, young_failed + mature_failed)
        rows.append(
            (
                name,
                share(young_passed, young_failed),
                share(mature_passed, mature_failed),
                overall,
                sum(counts.values()),
            )
        )
    name, _, _, overall, _ = next(
        (row for row in rows[3:] if row[4] >= MIN_POINT_REVIEWS), ("", 0, 0, None, 0)
    )
    return Chart(
        "How much you remembered" if overall is None else f"{name}: you remembered {percent(overall, 1)}",
        f"Mature cards had an interval of {MATURE_DAYS} days or more, and young cards a shorter one. "
        "Anki calls this table true retention.",
        [("Period", TEXT), ("Young", PERCENT), ("Mature", PERCENT), ("All", PERCENT), ("Reviews", COUNT)],
        rows,
    )


def forgetting_curve(data: DashboardData) -> Chart:
    if chart := placeholder_if_too_few(
        "How do you forget?", len(data.long_term_rows), " of cards last seen on an earlier day"
    ):
        return chart
    model, rows = data.learner_model, data.long_term_rows
    ages = data.history.elapsed_days[rows] / data.learner_replay.stability[rows - 1]
    index = np.searchsorted(_CURVE_EDGES, ages)
    groups = [index == each for each in np.unique(index) if (index == each).sum() >= MIN_POINT_REVIEWS]
    x = [float(np.exp(np.log(ages[each]).mean())) for each in groups]
    bins = [
        bin_of(data.history.recalled[rows[each]], data.learner_replay.recall[rows[each]]) for each in groups
    ]

    def curve(age: Floats) -> list[float]:
        return list((1 + model.factor * age) ** -model.decay)

    grid = np.geomspace(min([*x, 1]) / 2, max([*x, 4]) * 2, 40)
    line = {
        "x": grid.tolist(),
        "y": curve(grid),
        "name": "Your curve" if data.user.active_parameters else "The standard curve",
        "mode": "lines",
        "line": {"color": MUTED, "width": 1.5},
        "hoverinfo": "skip",
    }
    points = {
        "x": x,
        "name": "You remembered",
        "mode": "markers",
        "hovertemplate": "%{y:.1%} of %{customdata:,}<extra></extra>",
    }
    ticks = {0.01: "1/100", 0.1: "1/10", 0.5: "½", 1: "1", 2: "2", 10: "10", 100: "100"}
    return Chart(
        f"If you wait four times as long, you remember about "
        f"{percent(curve(np.array([4.0]))[0], 0)} instead of 90%",
        "The line shows how we expect you to forget. The dots show what you remembered.",
        [
            ("Wait in stabilities", SCORE),
            ("Curve", PERCENT),
            ("Actual", PERCENT),
            ("Low", PERCENT),
            ("High", PERCENT),
            ("Reviews", COUNT),
        ],
        [
            (age, each.predicted, each.actual, each.low, each.high, each.n)
            for age, each in zip(x, bins, strict=True)
        ],
        figure(
            [line, points | observed(bins)],
            xaxis={
                "title": {"text": "Times the usual wait"},
                "type": "log",
                "tickvals": list(ticks),
                "ticktext": list(ticks.values()),
            },
            yaxis={"range": recall_axis_range(min([curve(grid)[-1], *(each.low for each in bins)]))},
        ),
        "The curve comes from the memory model FSRS-6. If it was tuned on these same reviews, it is bound to "
        "match them. The Predictions page has a fair test.",
    )


def expected_recall_on(data: DashboardData, day: int) -> tuple[float, int]:
    """Return the expected number of cards recalled at the end of a day, and the number studied by then."""
    history = data.history
    is_last = np.diff(history.card, append=-1) != 0
    rows = np.flatnonzero(
        data.matches_card_filter & (history.day <= day) & (is_last | (np.roll(history.day, -1) > day))
    )
    memory = Memory(data.learner_replay.stability[rows], None)
    return float(data.learner_model.recall(memory, day - history.day[rows]).sum()), len(rows)


def knowledge(data: DashboardData) -> Chart:
    if chart := placeholder_if_too_few(
        "How much do you know?", int((data.is_answer & data.matches_card_filter).sum())
    ):
        return chart
    first = min(max(data.first_day, int(data.history.day[data.matches_card_filter].min())), data.today)
    days = np.unique(np.linspace(first, data.today, 2 * MAX_PERIODS).round().astype(int)).tolist()
    rows = [(to_date(day), *expected_recall_on(data, day)) for day in days]
    x, studied_count = [row[0].isoformat() for row in rows], rows[-1][2]
    common = {"x": x, "mode": "lines", "hovertemplate": "%{x|%-d %b %Y}: %{y:,.0f}<extra></extra>"}
    traces = [
        common
        | {
            "y": [row[2] for row in rows],
            "name": "Studied",
            "line": {"color": MUTED, "width": 1, "dash": "dot"},
        },
        common
        | {
            "y": [row[1] for row in rows],
            "name": "Known",
            "line": {"color": ACCENT, "width": 2},
            "fill": "tozeroy",
            "fillcolor": BAND_FILL,
        },
    ]
    return Chart(
        f"You have studied {counted(studied_count, 'card')} so far",
        "The shaded area estimates how many of them you would have remembered on each day.",
        [("Day", DATE), ("Known", DECIMAL), ("Cards met", COUNT)],
        rows,
        figure(
            traces,
            xaxis={"type": "date", "showgrid": False, "nticks": 6},
            yaxis={"tickformat": ",~r", "rangemode": "tozero"},
        ),
        "The chances come from the memory model FSRS-6. Cards that you have since suspended, reset or "
        "deleted count too, unlike on Today and on the Cards page.",
    )

"""Is the learner remembering what they aimed for?"""

from dataclasses import dataclass
from datetime import date

import numpy as np

from analytics.dashboard import drawing
from analytics.dashboard.calibration import not_drawn
from analytics.dashboard.chart import (
    COUNT,
    DATE,
    DECIMAL,
    MIN_FOR_CHART,
    MIN_FOR_POINT,
    PERCENT,
    SCORE,
    TEXT,
    Chart,
    too_few,
)
from analytics.dashboard.facts import MATURE_DAYS, Facts
from analytics.dashboard.periods import MOST_PERIODS, Periods, periods_of
from analytics.evaluation.calibration import bin_of, wilson_interval
from analytics.evaluation.verdict import TOLERANCE
from core.domain.days import to_date
from core.text.plain import counted, percent
from core.web.plotting import ACCENT, BAND_FILL, MUTED, figure, observed, recall_axis_range
from scheduling.memory.history import Floats, Ints, Mask
from scheduling.memory.models.fsrs import Memory

_SPANS = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "week": (0, 6),
    "month": (0, 29),
    "year": (0, 364),
    "all_time": (0, 10**6),
}
_SPAN_NAMES = ("Today", "Yesterday", "Last 7 days", "Last 30 days", "Last 365 days", "All time")
_CURVE_EDGES = np.geomspace(1 / 256, 256, 17)


@dataclass(frozen=True)
class Period:
    start: date
    n: int
    actual: float
    low: float
    high: float
    desired: float | None


def reviews_of(facts: Facts) -> Ints:
    return np.flatnonzero(facts.is_review & facts.answers)


def desired_then(facts: Facts, rows: Ints) -> float | None:
    """What the answers before these had scheduled them for, if that is known for most of them."""
    aims = np.where(facts.history.is_first[rows], np.nan, facts.details.desired_retention[rows - 1])
    known = aims[~np.isnan(aims)]
    return float(known.mean()) if 2 * len(known) > len(rows) else None


def retention_series(facts: Facts) -> tuple[Periods, list[Period]]:
    reviews, series = reviews_of(facts), []
    periods = periods_of(facts.history.day[reviews], at_least=MIN_FOR_POINT)
    for start, rows in periods.split(reviews):
        n, passed = len(rows), int(facts.history.recalled[rows].sum())
        series.append(Period(start, n, passed / n, *wilson_interval(passed, n), desired_then(facts, rows)))
    return periods, series


def retention_over_time(facts: Facts) -> Chart:
    reviews = reviews_of(facts)
    if chart := too_few(
        "How much do you remember?", len(reviews), " of cards that had left their learning steps"
    ):
        return chart
    (periods, series), desired = retention_series(facts), desired_then(facts, reviews)
    drawn = [each for each in series if each.n >= MIN_FOR_POINT]
    aim = f", aiming for {percent(desired)}" if desired else ""
    unknown = " Imported history does not say what you aimed for." * any(
        each.desired is None for each in series
    )
    return Chart(
        f"You remembered {percent(facts.history.recalled[reviews].mean(), 1)} of your reviews{aim}",
        f"By {periods.unit}, with 95% intervals.{unknown}{_why_short(facts, reviews, desired)}",
        [
            ("From", DATE),
            ("Actual", PERCENT),
            ("Low", PERCENT),
            ("High", PERCENT),
            ("Desired", PERCENT),
            ("Reviews", COUNT),
        ],
        [(each.start, each.actual, each.low, each.high, each.desired, each.n) for each in series],
        drawing.over_time(
            periods, [each.start for each in drawn], drawn, "Desired then", [each.desired for each in drawn]
        )
        if drawn
        else None,
        f"This is Anki’s true retention, of {counted(len(reviews), 'answer')} to cards that were "
        "scheduled a day or more ahead. Its total differs from calibration’s, which goes by the time that "
        f"really passed and needs a prediction. {not_drawn(len(series) - len(drawn), periods.unit)}",
    )


def _why_short(facts: Facts, reviews: Ints, desired: float | None) -> str:
    """Being on target and being well calibrated are easily confused."""
    if not desired:
        return ""
    judged = reviews[np.isin(reviews, facts.judged, kind="table")]
    if len(judged) < MIN_FOR_CHART or (expected := facts.predicted[judged].mean()) > desired - TOLERANCE:
        return ""
    return f" The model expected only {percent(expected, 1)}, as when cards come up too late."


def true_retention_counts(facts: Facts) -> dict[str, dict[str, int]]:
    age, passed, mature = facts.today - facts.history.day, facts.history.recalled, facts.is_mature
    kinds = {
        "young_passed": ~mature & passed,
        "young_failed": ~mature & ~passed,
        "mature_passed": mature & passed,
        "mature_failed": mature & ~passed,
    }

    def counts(chosen: Mask) -> dict[str, int]:
        return {name: int((chosen & kind).sum()) for name, kind in kinds.items()}

    # After a flight west, an answer can belong to a day that is yet to come.
    return {
        name: counts(facts.is_review & (age.clip(0) >= least) & (age <= most))
        for name, (least, most) in _SPANS.items()
    }


def true_retention(facts: Facts) -> Chart:
    def share(passed: int, failed: int) -> float | None:
        return passed / (passed + failed) if passed + failed else None

    rows = []
    for name, counts in zip(_SPAN_NAMES, true_retention_counts(facts).values(), strict=True):
        young_passed, young_failed, mature_passed, mature_failed = counts.values()
        whole = share(young_passed + mature_passed, young_failed + mature_failed)
        rows.append(
            (
                name,
                share(young_passed, young_failed),
                share(mature_passed, mature_failed),
                whole,
                sum(counts.values()),
            )
        )
    name, _, _, whole, _ = next((row for row in rows[3:] if row[4] >= MIN_FOR_POINT), ("", 0, 0, None, 0))
    return Chart(
        "True retention" if whole is None else f"{name}: {percent(whole, 1)} true retention",
        f"As in Anki. Mature cards had an interval of {MATURE_DAYS} days or more.",
        [("Period", TEXT), ("Young", PERCENT), ("Mature", PERCENT), ("All", PERCENT), ("Reviews", COUNT)],
        rows,
    )


def forgetting_curve(facts: Facts) -> Chart:
    if chart := too_few("How do you forget?", len(facts.targets), " of cards last seen on an earlier day"):
        return chart
    model, rows = facts.own_model, facts.targets
    ages = facts.history.elapsed_days[rows] / facts.own_replay.stability[rows - 1]
    index = np.searchsorted(_CURVE_EDGES, ages)
    groups = [index == each for each in np.unique(index) if (index == each).sum() >= MIN_FOR_POINT]
    x = [float(np.exp(np.log(ages[each]).mean())) for each in groups]
    bins = [
        bin_of(facts.history.recalled[rows[each]], facts.own_replay.recall[rows[each]]) for each in groups
    ]

    def curve(age: Floats) -> list[float]:
        return list((1 + model.factor * age) ** -model.decay)

    grid = np.geomspace(min([*x, 1]) / 2, max([*x, 4]) * 2, 40)
    line = {
        "x": grid.tolist(),
        "y": curve(grid),
        "name": "Your curve" if facts.user.active_parameters else "The default curve",
        "mode": "lines",
        "line": {"color": MUTED, "width": 1.5},
        "hoverinfo": "skip",
    }
    points = {
        "x": x,
        "name": "You recalled",
        "mode": "markers",
        "hovertemplate": "%{y:.1%} of %{customdata:,}<extra></extra>",
    }
    ticks = {0.01: "1/100", 0.1: "1/10", 0.5: "½", 1: "1", 2: "2", 10: "10", 100: "100"}
    return Chart(
        f"By the curve, four times the wait leaves {percent(curve(np.array([4.0]))[0], 0)} recall",
        "A card’s stability is the wait after which you should recall 90%. Dots are what you did recall.",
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
                "title": {"text": "Wait, as a multiple of stability"},
                "type": "log",
                "tickvals": list(ticks),
                "ticktext": list(ticks.values()),
            },
            yaxis={"range": recall_axis_range(min([curve(grid)[-1], *(each.low for each in bins)]))},
        ),
        "The curve is FSRS-6’s. If it was fitted to these reviews, it describes them and proves nothing: "
        "the test is under Calibration.",
    )


def knowledge_on(facts: Facts, day: int) -> tuple[float, int]:
    """The sum of recall at the end of a day, and the number of cards that had been met."""
    history = facts.history
    is_last = np.diff(history.card, append=-1) != 0
    rows = np.flatnonzero(
        facts.in_cards & (history.day <= day) & (is_last | (np.roll(history.day, -1) > day))
    )
    memory = Memory(facts.own_replay.stability[rows], None)
    return float(facts.own_model.recall(memory, day - history.day[rows]).sum()), len(rows)


def knowledge(facts: Facts) -> Chart:
    if chart := too_few("How much do you know?", int((facts.is_answer & facts.in_cards).sum())):
        return chart
    first = min(max(facts.first_day, int(facts.history.day[facts.in_cards].min())), facts.today)
    days = np.unique(np.linspace(first, facts.today, 2 * MOST_PERIODS).round().astype(int)).tolist()
    rows = [(to_date(day), *knowledge_on(facts, day)) for day in days]
    x, (_, known, met) = [row[0].isoformat() for row in rows], rows[-1]
    common = {"x": x, "mode": "lines", "hovertemplate": "%{x|%-d %b %Y}: %{y:,.0f}<extra></extra>"}
    traces = [
        common
        | {
            "y": [row[2] for row in rows],
            "name": "Cards met",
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
        f"Today you would recall about {known:,.0f} of {counted(met, 'card')}",
        "The sum of each card’s chance of recall, by FSRS-6: an estimate, not a count.",
        [("Day", DATE), ("Known", DECIMAL), ("Cards met", COUNT)],
        rows,
        figure(
            traces,
            xaxis={"type": "date", "showgrid": False, "nticks": 6},
            yaxis={"tickformat": ",~r", "rangemode": "tozero"},
        ),
        "Cards that you have since suspended, reset or deleted count too.",
    )

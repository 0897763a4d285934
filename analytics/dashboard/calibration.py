"""Is the model right about this learner?"""

from collections.abc import Sequence

import numpy as np

from analytics.dashboard import drawing
from analytics.dashboard.chart import (
    COUNT,
    DATE,
    MIN_FOR_CHART,
    MIN_FOR_POINT,
    PERCENT,
    SCORE,
    TEXT,
    Chart,
    too_few,
)
from analytics.dashboard.facts import Facts
from analytics.dashboard.periods import periods_of
from analytics.evaluation.calibration import Bin, Calibration, bin_of, calibrate, reliability_bins
from analytics.evaluation.verdict import TOLERANCE, Gap, Verdict, gap_of
from core.text.plain import counted, percent
from core.web.plotting import ACCENT, MUTED, REFERENCE, figure, recall_axis_range
from scheduling.memory.history import Floats, Ints

BIN_COLUMNS = [
    ("Predicted", PERCENT),
    ("Actual", PERCENT),
    ("Low", PERCENT),
    ("High", PERCENT),
    ("Reviews", COUNT),
]
VERDICTS = {
    Verdict.WELL_CALIBRATED: "Well calibrated",
    Verdict.TOO_HIGH: "Predictions are too high",
    Verdict.TOO_LOW: "Predictions are too low",
    Verdict.NOT_ENOUGH_DATA: "Not enough data yet",
}
_OWN, _DEFAULTS, _CONSTANT = "Your model", "FSRS-6 defaults", "Your past average"


def bin_cells(each: Bin) -> tuple[float, ...]:
    return each.predicted, each.actual, each.low, each.high, each.n


def bin_at(facts: Facts, rows: Ints) -> Bin:
    return bin_of(facts.history.recalled[rows], facts.predicted[rows])


def gap_at(facts: Facts, rows: Ints, confidence: float = 0.95) -> Gap:
    return gap_of(facts.history.recalled[rows], facts.predicted[rows], facts.history.day[rows], confidence)


def awaits_fit(facts: Facts) -> bool:
    return len(facts.judged) < MIN_FOR_CHART <= len(facts.targets) and not facts.backtest


def lacking(facts: Facts, question: str) -> Chart | None:
    if awaits_fit(facts):
        return Chart(
            question,
            "Your imported history has not been tested yet. Fit your model, under Your model, to see this.",
        )
    return too_few(question, len(facts.judged), " of cards last seen on an earlier day")


def calibrations(facts: Facts) -> dict[str, Calibration]:
    return {name: calibrate(facts.history, facts.judged, each) for name, each in _predictions(facts).items()}


def _predictions(facts: Facts) -> dict[str, Floats]:
    """Of the learner's model and of two that it should beat, for the same reviews."""
    return {
        _OWN: facts.outcomes[1],
        _DEFAULTS: facts.default_replay.recall[facts.judged],
        _CONSTANT: _past_average(facts),
    }


def _past_average(facts: Facts) -> Floats:
    """The share recalled before each review, which begins from nine in ten."""
    recalled = facts.history.recalled[facts.targets_of_any_time]
    average = (9 + np.cumsum(recalled) - recalled) / (10 + np.arange(len(recalled)))
    return np.asarray(average[facts.is_judged])


def reliability(facts: Facts) -> Chart:
    if chart := lacking(facts, "Is the model right about you?"):
        return chart
    gap, whole, predictions = facts.gap, bin_of(*facts.outcomes), _predictions(facts)
    recalled, _ = facts.outcomes
    bins, defaults = (reliability_bins(recalled, predictions[name]) for name in (_OWN, _DEFAULTS))
    constant = bin_of(recalled, predictions[_CONSTANT])
    series = {_DEFAULTS: defaults, _CONSTANT: (constant,), _OWN: bins}
    looks = {
        _DEFAULTS: {"mode": "lines+markers", "line": {"color": MUTED, "width": 1}, "marker": {"size": 4}},
        _CONSTANT: {"mode": "markers", "marker": drawing.EXPECTED},
        _OWN: {"mode": "lines+markers", "line": {"color": ACCENT, "width": 2}, "marker": {"size": 8}},
    }
    traces = [
        looks[name]
        | {
            "x": [each.predicted for each in points],
            "y": [each.actual for each in points],
            "customdata": [each.n for each in points],
            "name": name,
            "hovertemplate": "Predicted %{x:.1%}<br>Recalled %{y:.1%} of %{customdata:,}<extra></extra>",
        }
        for name, points in series.items()
    ]
    own, every = (
        min(min(each.predicted, each.actual) for each in some) for some in (bins, (*bins, *defaults))
    )
    # Defaults that are far off must not squash the learner's dots.
    span = recall_axis_range(max(every, 2 * own - 1) - 0.02)
    band = drawing.band([each.predicted for each in bins], bins) | {"showlegend": False}
    return Chart(
        f"{VERDICTS[gap.verdict]}: when we say {percent(whole.predicted, 1)}, "
        f"you recall {percent(whole.actual, 1)}",
        f"{_reach_of(gap)}{_worst_miss(gap, bins)} Above the dotted line, you did better than predicted.",
        [("Model", TEXT), *BIN_COLUMNS],
        [(name, *bin_cells(each)) for name, points in reversed(series.items()) for each in points],
        figure(
            [band, {"x": [0, 1], "y": [0, 1], "showlegend": False, **REFERENCE}, *traces],
            legend={"traceorder": "reversed"},
            xaxis={"title": {"text": "Predicted recall"}, "tickformat": ".0%", "range": span},
            yaxis={"title": {"text": "Actual recall"}, "range": span},
        ),
        f"Each dot is about {counted(round(whole.n / len(bins)), 'review')}, "
        f"and the band its 95% interval. {_counted(facts)}",
    )


def _reach_of(gap: Gap) -> str:
    if gap.low is None or gap.high is None:
        return "A verdict takes reviews from several days."
    reach = f"The gap lies between {100 * gap.low:+.1f} and {100 * gap.high:+.1f} points".replace("-", "−")
    is_open = gap.verdict == Verdict.NOT_ENOUGH_DATA
    return f"{reach}; within ±{100 * TOLERANCE:.0f} would be well calibrated." if is_open else f"{reach}."


def _worst_miss(gap: Gap, bins: Sequence[Bin]) -> str:
    """Misses in both directions can cancel out in the whole."""
    worst = max(bins, key=lambda each: max(each.low - each.predicted, each.predicted - each.high))
    if (
        gap.verdict != Verdict.WELL_CALIBRATED
        or worst.low - TOLERANCE <= worst.predicted <= worst.high + TOLERANCE
    ):
        return ""
    return f" That is on average: where we say {worst.predicted:.1%}, you recall {worst.actual:.1%}."


def _counted(facts: Facts) -> str:
    logged = int((~np.isnan(facts.details.logged[facts.judged])).sum())
    parts = [f"{logged:,} predicted before you answered"] * bool(logged)
    if backtested := len(facts.judged) - logged:
        how = (
            "that fits on earlier reviews and predicts the next"
            if facts.backtest and facts.backtest.fitted
            else "of the default weights"
        )
        parts.append(f"{backtested:,} in a backtest {how}")
    untested = len(facts.targets) - len(facts.judged)
    return (
        f"Only reviews a day or more after the card’s last count, and only if the model had not seen them: "
        f"{', and '.join(parts)}."
    ) + f" Left out are {untested:,} that the backtest learned from or could not test." * bool(untested)


def scores(facts: Facts) -> Chart:
    if chart := lacking(facts, "Does your model beat simpler ones?"):
        return chart
    found = calibrations(facts)
    own, defaults, constant = (each.log_loss or 0 for each in found.values())
    rival, name = min((defaults, "the defaults"), (constant, "your past average"))
    lead = 1 - own / rival
    return Chart(
        f"Your model predicts about as well as {name}"
        if abs(lead) < 0.005
        else f"Your model predicts {abs(lead):.1%} {'better' if lead > 0 else 'worse'} than {name}",
        f"In log loss, beside its nearer rival, on the same {counted(len(facts.judged), 'review')}.",
        [("Model", TEXT), ("Log loss", SCORE), ("RMSE (bins)", SCORE), ("AUC", SCORE)],
        [(name, each.log_loss, each.rmse_bins, each.auc) for name, each in found.items()],
        note="Log loss is how surprised the model was; lower is better.\n"
        "RMSE (bins) is its typical miss among similar reviews; lower is better.\n"
        "AUC is how well it tells forgotten from recalled; 0.5 is chance, and higher is better.",
    )


def calibration_over_time(facts: Facts) -> Chart:
    if chart := lacking(facts, "Has the model stayed right?"):
        return chart
    periods = periods_of(facts.history.day[facts.judged], at_least=100)
    rows_by_start = dict(periods.split(facts.judged))
    bins = {start: bin_at(facts, rows) for start, rows in rows_by_start.items()}
    drawn = {start: each for start, each in bins.items() if each.n >= MIN_FOR_POINT}
    close = sum(abs(each.actual - each.predicted) <= TOLERANCE for each in drawn.values())
    return Chart(
        f"Predictions were within 3 points in {close} of {counted(len(drawn), periods.unit)}",
        "Bars are 95% intervals: a miss inside one may be chance.",
        [("From", DATE), *BIN_COLUMNS],
        [(start, *bin_cells(each)) for start, each in bins.items()],
        drawing.over_time(
            periods,
            list(drawn),
            list(drawn.values()),
            "Predicted",
            [each.predicted for each in drawn.values()],
        )
        if drawn
        else None,
        not_drawn(len(bins) - len(drawn), periods.unit),
    )


def not_drawn(count: int, noun: str) -> str:
    return f"Not drawn: {counted(count, noun)} with fewer than {MIN_FOR_POINT} reviews." if count else ""

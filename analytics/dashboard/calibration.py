"""Charts that show how well the model's predictions match the learner's actual recall."""

from collections.abc import Sequence

import numpy as np

from analytics.dashboard import figures
from analytics.dashboard.chart import (
    COUNT,
    DATE,
    MIN_CHART_REVIEWS,
    MIN_POINT_REVIEWS,
    PERCENT,
    SCORE,
    TEXT,
    Chart,
    placeholder_if_too_few,
)
from analytics.dashboard.data import DashboardData
from analytics.dashboard.periods import periods_of
from analytics.dashboard.predictions import has_all_backtests
from analytics.evaluation.calibration import Bin, Calibration, bin_of, calibrate, reliability_bins
from analytics.evaluation.calibration_gap import TOLERANCE, Gap, Verdict, gap_of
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
VERDICT_LABELS = {
    Verdict.WELL_CALIBRATED: "Predictions are accurate",
    Verdict.TOO_HIGH: "Predictions are too hopeful",
    Verdict.TOO_LOW: "Predictions are too cautious",
    Verdict.NOT_ENOUGH_DATA: "It is too early to say",
}
LUCK_SUBTITLE = "The thin bar through each dot shows how far luck could have moved it."
_LEARNER_MODEL, _DEFAULTS, _CONSTANT = "Your model", "FSRS-6 defaults", "Your past average"


def bin_cells(each: Bin) -> tuple[float, ...]:
    return each.predicted, each.actual, each.low, each.high, each.n


def bin_for_rows(data: DashboardData, rows: Ints) -> Bin:
    return bin_of(data.history.recalled[rows], data.predicted[rows])


def gap_for_rows(data: DashboardData, rows: Ints, confidence: float = 0.95) -> Gap:
    return gap_of(data.history.recalled[rows], data.predicted[rows], data.history.day[rows], confidence)


def untested_message(data: DashboardData, scored: int, long_term: int) -> str:
    """Return why there are too few predictions although there are enough reviews, or "" if that is not so."""
    if not scored < MIN_CHART_REVIEWS <= long_term:
        return ""
    if not has_all_backtests(data.user):
        return (
            "They are being checked against your past answers. This chart will follow."
            if data.model_job
            else "Your past answers or your settings have changed. To check the predictions against them, "
            "tune again under Your schedule."
        )
    if data.user.ignore_reviews_before or data.user.ignored_search:
        return "Too few reviews remain, because you leave some cards out of tuning. See Your schedule."
    return ""


def calibration_placeholder(data: DashboardData, question: str) -> Chart | None:
    """Return a chart that explains why there are too few predictions, or None if there are enough."""
    if message := untested_message(data, len(data.scored_rows), len(data.long_term_rows)):
        return Chart(question, message)
    return placeholder_if_too_few(question, len(data.scored_rows), " of cards last seen on an earlier day")


def calibrations(data: DashboardData) -> dict[str, Calibration]:
    return {
        name: calibrate(data.history, data.scored_rows, each) for name, each in _predictions(data).items()
    }


def _predictions(data: DashboardData) -> dict[str, Floats]:
    """Return the predictions of the learner's model and of two baselines, for the same reviews."""
    return {
        _LEARNER_MODEL: data.outcomes[1],
        _DEFAULTS: data.default_replay.recall[data.scored_rows],
        _CONSTANT: _past_average(data),
    }


def _past_average(data: DashboardData) -> Floats:
    """Return, for each scored review, the share of earlier reviews that were recalled.

    The average starts from a prior of nine recalled reviews out of ten.
    """
    recalled = data.history.recalled[data.all_time_long_term_rows]
    average = (9 + np.cumsum(recalled) - recalled) / (10 + np.arange(len(recalled)))
    return np.asarray(average[data.is_scored])


def reliability(data: DashboardData) -> Chart:
    if chart := calibration_placeholder(data, "Are the predictions right?"):
        return chart
    gap, overall, predictions = data.gap, bin_of(*data.outcomes), _predictions(data)
    recalled, _ = data.outcomes
    bins, defaults = (reliability_bins(recalled, predictions[name]) for name in (_LEARNER_MODEL, _DEFAULTS))
    constant = bin_of(recalled, predictions[_CONSTANT])
    series = {_DEFAULTS: defaults, _CONSTANT: (constant,), _LEARNER_MODEL: bins}
    styles = {
        _DEFAULTS: {"mode": "lines+markers", "line": {"color": MUTED, "width": 1}, "marker": {"size": 4}},
        _CONSTANT: {"mode": "markers", "marker": figures.PREDICTED_MARKER},
        _LEARNER_MODEL: {
            "mode": "lines+markers",
            "line": {"color": ACCENT, "width": 2},
            "marker": {"size": 8},
        },
    }
    traces = [
        styles[name]
        | {
            "x": [each.predicted for each in points],
            "y": [each.actual for each in points],
            "customdata": [each.n for each in points],
            "name": name,
            "hovertemplate": "Expected %{x:.1%}<br>Remembered %{y:.1%} of %{customdata:,}<extra></extra>",
        }
        for name, points in series.items()
    ]
    lowest_own, lowest_overall = (
        min(min(each.predicted, each.actual) for each in some) for some in (bins, (*bins, *defaults))
    )
    # The axes are at most about twice as long as the learner's points need. Otherwise, default predictions
    # that are far off would squeeze those points into a corner.
    span = recall_axis_range(max(lowest_overall, 2 * lowest_own - 1) - 0.02)
    band = figures.band([each.predicted for each in bins], bins) | {"showlegend": False}
    return Chart(
        f"{VERDICT_LABELS[gap.verdict]}: we expected {percent(overall.predicted, 1)}, "
        f"and you remembered {percent(overall.actual, 1)}",
        "Each dot is a group of reviews. Above the dotted line, you did better than expected."
        f"{_describe_worst_bin(gap, bins)}{_describe_seen_reviews(data)}",
        [("Model", TEXT), *BIN_COLUMNS],
        [(name, *bin_cells(each)) for name, points in reversed(series.items()) for each in points],
        figure(
            [band, {"x": [0, 1], "y": [0, 1], "showlegend": False, **REFERENCE}, *traces],
            legend={"traceorder": "reversed"},
            xaxis={"title": {"text": "We expected"}, "tickformat": ".0%", "range": span},
            yaxis={"title": {"text": "You remembered"}, "range": span},
        ),
        "This is a reliability diagram. "
        f"Each dot is about {counted(round(overall.n / len(bins)), 'review')}, and the band shows how far "
        "luck could move it (its 95% interval). “FSRS-6 defaults” are the standard settings.\n"
        f"{_describe_gap(gap)}\n{_describe_scored_reviews(data)}",
    )


def _describe_gap(gap: Gap) -> str:
    if gap.low is None or gap.high is None:
        return "To judge the predictions, we need reviews from at least three days."
    return (
        f"Allowing for luck, what you remember minus what we expect lies between {100 * gap.low:+.1f} and "
        f"{100 * gap.high:+.1f} cards in 100. Within {100 * TOLERANCE:.0f} either way counts as accurate."
    ).replace("-", "−")


def _describe_worst_bin(gap: Gap, bins: Sequence[Bin]) -> str:
    """Return a sentence about a bin that is clearly off in a model that is well calibrated overall, or "".

    Such a bin can exist because errors in opposite directions cancel out.
    """
    worst = max(bins, key=lambda each: max(each.low - each.predicted, each.predicted - each.high))
    if (
        gap.verdict != Verdict.WELL_CALIBRATED
        or worst.low - TOLERANCE <= worst.predicted <= worst.high + TOLERANCE
    ):
        return ""
    return (
        " The predictions are right only on average: "
        f"where we expected {worst.predicted:.1%}, you remembered {worst.actual:.1%}."
    )


def _describe_seen_reviews(data: DashboardData) -> str:
    if not (seen := int(data.predictions.is_seen[data.scored_rows].sum())):
        return ""
    return (
        f" Your settings may have been made from {seen:,} of these reviews, so they may do worse on new ones."
    )


def _describe_scored_reviews(data: DashboardData) -> str:
    """Return a note that says which reviews are scored and where their predictions come from."""
    rows = data.scored_rows
    logged, refitted = (
        int(each[rows].sum()) for each in (data.predictions.is_logged, data.predictions.is_refitted)
    )
    counts = {
        "predicted before you answered": logged,
        "predicted afterwards, from your earlier reviews alone": refitted,
        "predicted afterwards with your present settings": len(rows) - logged - refitted,
    }
    parts = [f"{count:,} {how}" for how, count in counts.items() if count]
    untested = len(data.long_term_rows) - len(rows)
    why = (
        "that were needed for tuning, or could not be tested"
        if has_all_backtests(data.user)
        else "on which your present settings have not been tested"
    )
    return (
        "A review counts if the card was last answered on an earlier day. "
        f"These are {', and '.join(parts)}." + f" Left out are {untested:,} {why}." * bool(untested)
    )


def scores(data: DashboardData) -> Chart:
    if chart := calibration_placeholder(data, "Does your model beat simpler ones?"):
        return chart
    found = calibrations(data)
    own, defaults, constant = (each.log_loss or 0 for each in found.values())
    best_baseline, name = min((defaults, "the standard settings"), (constant, "your past average"))
    gain = 1 - own / best_baseline
    return Chart(
        f"Your model predicts about as well as {name}"
        if abs(gain) < 0.005
        else f"Your model predicts {abs(gain):.1%} {'better' if gain > 0 else 'worse'} than {name}",
        f"This compares their log loss on the same {counted(len(data.scored_rows), 'review')}.",
        [("Model", TEXT), ("Log loss", SCORE), ("RMSE (bins)", SCORE), ("AUC", SCORE)],
        [(name, each.log_loss, each.rmse_bins, each.auc) for name, each in found.items()],
        note="Log loss says how surprised the model was by your answers. Lower is better.\n"
        "RMSE (bins) says how far off it typically was for a group of similar reviews. Lower is better.\n"
        "AUC says how well it tells the cards that you forget from those that you remember. "
        "Guessing gives 0.5, and higher is better.",
    )


def calibration_over_time(data: DashboardData) -> Chart:
    if chart := calibration_placeholder(data, "Have the predictions stayed right?"):
        return chart
    periods = periods_of(data.history.day[data.scored_rows], at_least=100)
    rows_by_start = dict(periods.split(data.scored_rows))
    bins = {start: bin_for_rows(data, rows) for start, rows in rows_by_start.items()}
    drawn = {start: each for start, each in bins.items() if each.n >= MIN_POINT_REVIEWS}
    links = {start: data.browse_url(periods.search_for_forgotten(start)) for start in bins}
    close = sum(abs(each.actual - each.predicted) <= TOLERANCE for each in drawn.values())
    return Chart(
        f"In {close} of {counted(len(drawn), periods.unit)}, the predictions were at most 3 in 100 off",
        LUCK_SUBTITLE,
        [("From", DATE), *BIN_COLUMNS],
        [(start, *bin_cells(each)) for start, each in bins.items()],
        figures.over_time(
            periods,
            list(drawn),
            list(drawn.values()),
            "We expected",
            [each.predicted for each in drawn.values()],
            [links[start] for start in drawn],
        )
        if drawn
        else None,
        omitted_note(len(bins) - len(drawn), periods.unit),
        list(links.values()),
    )


def omitted_note(count: int, noun: str) -> str:
    text = f"The chart leaves out {counted(count, noun)} with fewer than {MIN_POINT_REVIEWS} reviews."
    return text if count else ""

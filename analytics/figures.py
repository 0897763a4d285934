"""The dashboard's figures."""

from analytics.evaluation.calibration import Calibration
from analytics.plotting import REFERENCE, Figure, figure, observed, span_from
from analytics.retention import Period, RetentionSeries


def calibration_figure(calibration: Calibration) -> Figure:
    bins = calibration.bins
    span = span_from(min(min(each.predicted, each.low) for each in bins))
    points = {
        "x": [each.predicted for each in bins],
        "name": "You, with 95% interval",
        "mode": "markers",
        "hovertemplate": "Predicted %{x:.1%}<br>Recalled %{y:.1%} of %{customdata:,}<extra></extra>",
    }
    return figure(
        [{"x": [0, 1], "y": [0, 1], "name": "A perfect model", **REFERENCE}, points | observed(bins)],
        xaxis={"title": {"text": "Predicted recall"}, "tickformat": ".0%", "range": span},
        yaxis={"title": {"text": "Actual recall"}, "range": span},
    )


def retention_figure(series: RetentionSeries, periods: list[Period]) -> Figure:
    starts, aims = [period.start.isoformat() for period in periods], [period.desired for period in periods]
    desired = REFERENCE | {
        "x": starts,
        "y": aims,
        "name": "Desired",
        "mode": "lines+markers",
        "marker": {"size": 4},
    }
    points = {
        "x": starts,
        "name": f"Each {series.unit}, with 95% interval",
        "mode": "lines+markers",
        "hovertemplate": "From %{x|%-d %b %Y}<br>%{y:.1%} of %{customdata:,}<extra></extra>",
    }
    return figure(
        [*[desired] * any(aims), points | observed(periods)],
        xaxis={"type": "date", "showgrid": False, "tickformat": "%-d %b" if series.unit == "day" else ""},
        yaxis={
            "title": {"text": "Remembered"},
            "range": span_from(min(min(p.low, p.desired or 1) for p in periods)),
        },
    )

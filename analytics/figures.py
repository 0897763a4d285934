"""Plotly figures. Colours are CSS variables, which the page resolves for its theme."""

from math import floor
from typing import Any

import plotly.graph_objects as go

from analytics.evaluation.calibration import Bin, Calibration
from analytics.retention import Period, RetentionSeries

_ACCENT, _MUTED, _LINE = "var(--accent)", "var(--muted)", "var(--line)"
_AXIS = {
    "gridcolor": _LINE,
    "linecolor": _LINE,
    "zeroline": False,
    "fixedrange": True,
    "ticklabelstandoff": 6,
    "automargin": True,
}
_TEMPLATE = go.layout.Template(
    layout={
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": _MUTED},
        "margin": {"l": 8, "r": 16, "t": 8, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hoverlabel": {"bgcolor": "var(--surface)", "bordercolor": _LINE, "font": {"color": "var(--text)"}},
        "xaxis": _AXIS,
        "yaxis": _AXIS | {"tickformat": ".0%"},
    }
)


def calibration_figure(calibration: Calibration) -> dict[str, Any]:
    bins = calibration.bins
    span = _span(min(min(each.predicted, each.low) for each in bins))
    figure = _figure(
        xaxis={"title": "Predicted recall", "tickformat": ".0%", "range": span},
        yaxis={"title": "Actual recall", "range": span},
    )
    figure.add_scatter(x=[0, 1], y=[0, 1], name="A perfect model", **_REFERENCE)
    figure.add_scatter(
        x=[each.predicted for each in bins],
        name="You, with 95% interval",
        mode="markers",
        hovertemplate="Predicted %{x:.1%}<br>Recalled %{y:.1%} of %{customdata:,}<extra></extra>",
        **_observed(bins),
    )
    return dict(figure.to_plotly_json())


def retention_figure(series: RetentionSeries, periods: list[Period]) -> dict[str, Any]:
    starts = [period.start.isoformat() for period in periods]
    aims = [period.desired for period in periods]
    figure = _figure(
        xaxis={"type": "date", "showgrid": False, "tickformat": "%-d %b" if series.unit == "day" else None},
        yaxis={"title": "Remembered", "range": _span(min(min(p.low, p.desired or 1) for p in periods))},
    )
    if any(aims):
        figure.add_scatter(
            x=starts, y=aims, name="Desired", **_REFERENCE | {"mode": "lines+markers", "marker": {"size": 4}}
        )
    figure.add_scatter(
        x=starts,
        name=f"Each {series.unit}, with 95% interval",
        mode="lines+markers",
        hovertemplate="From %{x|%-d %b %Y}<br>%{y:.1%} of %{customdata:,}<extra></extra>",
        **_observed(periods),
    )
    return dict(figure.to_plotly_json())


_REFERENCE = {"mode": "lines", "line": {"color": _MUTED, "width": 1, "dash": "dot"}, "hoverinfo": "skip"}


def _figure(**axes: Any) -> go.Figure:
    return go.Figure(layout={"template": _TEMPLATE, "showlegend": True, **axes})


def _observed(points: tuple[Bin, ...] | list[Period]) -> dict[str, Any]:
    return {
        "y": [point.actual for point in points],
        "customdata": [point.n for point in points],
        "marker": {"color": _ACCENT, "size": 8},
        "line": {"color": _ACCENT, "width": 2},
        "error_y": {
            "array": [point.high - point.actual for point in points],
            "arrayminus": [point.actual - point.low for point in points],
            "color": "var(--accent-faint)",
            "width": 0,
        },
    }


def _span(lowest: float) -> list[float]:
    start = max(0.0, floor(lowest * 20 - 0.2) / 20)
    return [start, 1 + (1 - start) / 40]

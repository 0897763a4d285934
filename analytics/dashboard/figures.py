"""Builds the kinds of Plotly figure that several dashboard charts share."""

from collections.abc import Sequence
from datetime import date
from html import escape
from typing import Any

from analytics.dashboard.periods import Periods
from core.web.plotting import ACCENT, BAND_FILL, FAINT, MUTED, Figure, Observation, figure, recall_axis_range

PREDICTED_MARKER = {"color": MUTED, "size": 9, "symbol": "diamond-open", "line": {"width": 1.5}}


def label(text: str, length: int = 22) -> str:
    """Shorten a label to its last characters and escape it, because Plotly interprets labels as HTML."""
    return escape(text if len(text) <= length else f"…{text[1 - length :]}", quote=False)


def bars(x: Sequence[Any], y: Sequence[float], *, x_axis: dict[str, Any], y_title: str) -> Figure:
    trace = {
        "type": "bar",
        "x": [each.isoformat() if isinstance(each, date) else each for each in x],
        "y": list(y),
    }
    return figure(
        [trace | {"marker": {"color": ACCENT}, "hovertemplate": "%{x}: %{y:,.4~r}<extra></extra>"}],
        showlegend=False,
        xaxis={"showgrid": False} | x_axis,
        yaxis={"title": {"text": y_title}, "tickformat": ",~r", "rangemode": "tozero"},
    )


def categories(title: str) -> dict[str, Any]:
    return {"type": "category", "title": {"text": title}}


def band(x: Sequence[Any], points: Sequence[Observation]) -> dict[str, Any]:
    return {
        "x": [*x, *reversed(x)],
        "y": [*(each.high for each in points), *(each.low for each in reversed(points))],
        "name": "95% interval",
        "mode": "lines",
        "fill": "toself",
        "fillcolor": BAND_FILL,
        "line": {"width": 0},
        "hoverinfo": "skip",
    }


def over_time(
    periods: Periods,
    starts: list[date],
    points: Sequence[Observation],
    reference_name: str,
    reference_values: list[float | None],
) -> Figure:
    """Plot the actual recall in each period beside a reference, such as predicted or desired recall."""

    def gapped(values: list[Any]) -> list[Any]:
        return periods.with_gaps(starts, values)

    x = gapped([start.isoformat() for start in starts])
    reference = {
        "x": x,
        "y": gapped(reference_values),
        "name": reference_name,
        "mode": "lines+markers",
        "marker": PREDICTED_MARKER | {"size": 6},
        "line": {"color": MUTED, "width": 1, "dash": "dot"},
        "hovertemplate": reference_name + " %{y:.1%}<extra></extra>",
    }
    actual = {
        "x": x,
        "y": gapped([each.actual for each in points]),
        "customdata": gapped([each.n for each in points]),
        "name": "You recalled",
        "mode": "lines+markers",
        "marker": {"color": ACCENT, "size": 7},
        "line": {"color": ACCENT, "width": 2},
        "error_y": _error_bars([each or points[0] for each in gapped(list(points))]),
        "hovertemplate": "From %{x|%-d %b %Y}<br>%{y:.1%} of %{customdata:,}<extra></extra>",
    }
    lowest = min(*(each.low for each in points), *(each or 1 for each in reference_values))
    return figure(
        [*[reference] * any(reference_values), actual],
        xaxis=periods.axis,
        yaxis={"range": recall_axis_range(lowest)},
    )


def by_group(names: Sequence[str], predicted: Sequence[float], points: Sequence[Observation]) -> Figure:
    rows = list(range(len(names)))
    expected = {
        "x": list(predicted),
        "name": "Predicted",
        "marker": PREDICTED_MARKER,
        "hovertemplate": "Predicted %{x:.1%}<extra></extra>",
    }
    actual = {
        "x": [each.actual for each in points],
        "customdata": [each.n for each in points],
        "name": "You recalled",
        "marker": {"color": ACCENT, "size": 8},
        "error_x": _error_bars(points),
        "hovertemplate": "%{x:.1%} of %{customdata:,}<extra></extra>",
    }
    return figure(
        [each | {"y": rows, "mode": "markers"} for each in (actual, expected)],
        height=90 + 32 * len(rows),
        xaxis={
            "tickformat": ".0%",
            "nticks": 6,
            "range": recall_axis_range(min(*predicted, *(each.low for each in points))),
        },
        yaxis={"tickvals": rows, "ticktext": list(map(label, names)), "range": [len(rows) - 0.5, -0.5]},
    )


def _error_bars(points: Sequence[Observation]) -> dict[str, Any]:
    return {
        "array": [each.high - each.actual for each in points],
        "arrayminus": [each.actual - each.low for each in points],
        "color": FAINT,
        "width": 0,
    }

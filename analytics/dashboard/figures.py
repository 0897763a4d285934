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


def bars(
    x: Sequence[Any], y: Sequence[float], *, x_axis: dict[str, Any], y_title: str, links: Sequence[str] = ()
) -> Figure:
    trace = {
        "type": "bar",
        "x": [each.isoformat() if isinstance(each, date) else each for each in x],
        "y": list(y),
        "marker": {"color": ACCENT},
        "hovertemplate": f"%{{y:,.4~r}} {y_title.lower()}<extra></extra>",
    }
    return figure(
        [trace | leading_to(links)],
        showlegend=False,
        hovermode="x",
        xaxis={"showgrid": False} | x_axis,
        yaxis={"title": {"text": y_title}, "tickformat": ",~r", "rangemode": "tozero"},
    )


def leading_to(links: Sequence[str | None]) -> dict[str, Any]:
    """Return the trace property from which static/js/chart-links.js reads each point's address."""
    return {"ids": [link or "" for link in links]} if links else {}


def ranking(names: Sequence[str], values: Sequence[float], value_text: str, links: Sequence[str]) -> Figure:
    """Plot a bar for each name, and stress the first. Names stand above their bars, to fit on a phone."""
    rows, hidden = list(range(len(names))), {"visible": False}
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": list(values),
        "y": rows,
        "width": 0.36,
        "marker": {"color": [ACCENT, *[FAINT] * (len(names) - 1)]},
        "texttemplate": value_text,
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "hoverinfo": "none",
    }
    above = {"x": 0, "xanchor": "left", "yshift": 17, "showarrow": False, "font": {"color": "var(--text)"}}
    return figure(
        [trace | leading_to(links)],
        showlegend=False,
        hovermode="y",
        height=24 + 44 * len(rows),
        margin={"l": 0, "r": 104, "t": 8, "b": 0},
        xaxis=hidden | {"range": [0, max(values)]},
        yaxis=hidden | {"range": [len(rows) - 0.6, -0.7]},
        annotations=[above | {"y": row, "text": label(name, 36)} for row, name in enumerate(names)],
    )


def counts_by_name(names: Sequence[str], counts: Sequence[int], links: Sequence[str]) -> Figure:
    """Plot horizontal bars, whose names stay upright on a phone."""
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": list(counts),
        "y": list(map(label, names)),
        "marker": {"color": ACCENT},
        "hovertemplate": "%{x:,} cards<extra></extra>",
    }
    return figure(
        [trace | leading_to(links)],
        showlegend=False,
        hovermode="y",
        xaxis={"title": {"text": "Cards"}, "tickformat": ",~r", "nticks": 5, "tickangle": 0},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False},
    )


def band(x: Sequence[Any], points: Sequence[Observation]) -> dict[str, Any]:
    return {
        "x": [*x, *reversed(x)],
        "y": [*(each.high for each in points), *(each.low for each in reversed(points))],
        "name": "Range of luck",
        "mode": "lines",
        "fill": "toself",
        "fillcolor": BAND_FILL,
        "line": {"width": 0},
        "hoverinfo": "skip",
    }


def trend(
    periods: Periods,
    starts: list[date],
    actual: Sequence[float],
    reference_name: str,
    reference: Sequence[float | None],
    links: Sequence[str],
) -> Figure:
    """Plot the share that was remembered in each period beside a reference, such as the predicted share."""

    def gapped(values: Sequence[Any]) -> list[Any]:
        return periods.with_gaps(starts, list(values))

    x = gapped([start.isoformat() for start in starts])
    reference_trace = {
        "x": x,
        "y": gapped(reference),
        "name": reference_name,
        "mode": "lines+markers",
        "marker": PREDICTED_MARKER | {"size": 5},
        "line": {"color": MUTED, "width": 1.5, "dash": "dot"},
        "hovertemplate": reference_name + ": %{y:.0%}<extra></extra>",
    }
    actual_trace = {
        "x": x,
        "y": gapped(actual),
        "name": "You remembered",
        "mode": "lines+markers",
        "marker": {"color": ACCENT, "size": 8},
        "line": {"color": ACCENT, "width": 2.5},
        "hovertemplate": "You remembered: %{y:.0%}<br>The dot leads to what you forgot.<extra></extra>",
    }
    # The axis covers at least 25 points, so that small differences do not look large.
    lowest = min(0.77, *actual, *(each or 1 for each in reference))
    return figure(
        [*[reference_trace] * any(reference), actual_trace | leading_to(gapped(links))],
        hovermode="x",
        legend={"traceorder": "reversed"},
        xaxis=periods.axis | {"hoverformat": f"The {periods.unit} from %-d %b %Y"},
        yaxis={"range": recall_axis_range(lowest), "nticks": 6},
    )


def over_time(
    periods: Periods,
    starts: list[date],
    points: Sequence[Observation],
    reference_name: str,
    reference: Sequence[float | None],
    links: Sequence[str],
) -> Figure:
    """Plot a `trend` with confidence intervals."""
    found = trend(periods, starts, [each.actual for each in points], reference_name, reference, links)
    found["data"][-1]["error_y"] = _error_bars(
        [each or points[0] for each in periods.with_gaps(starts, list(points))]
    )
    lowest = min(*(each.low for each in points), *(each or 1 for each in reference))
    found["layout"]["yaxis"]["range"] = recall_axis_range(lowest)
    return found


def by_group(
    names: Sequence[str], predicted: Sequence[float], points: Sequence[Observation], links: Sequence[str]
) -> Figure:
    rows = list(range(len(names)))
    expected = {
        "x": list(predicted),
        "name": "We expected",
        "marker": PREDICTED_MARKER,
        "hovertemplate": "We expected %{x:.1%}<extra></extra>",
    }
    actual = {
        "x": [each.actual for each in points],
        "customdata": [each.n for each in points],
        "name": "You remembered",
        "marker": {"color": ACCENT, "size": 8},
        "error_x": _error_bars(points),
        "hovertemplate": "%{x:.1%} of %{customdata:,}<extra></extra>",
    }
    return figure(
        [each | {"y": rows, "mode": "markers"} for each in (actual | leading_to(links), expected)],
        hovermode="y",
        height=90 + 40 * len(rows),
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

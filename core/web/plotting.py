"""The styles and helpers that all Plotly figures share.

Colours are CSS variables, which the page replaces with the values of its current theme.
"""

from collections.abc import Sequence
from functools import cache
from math import floor
from typing import Any, Protocol

Figure = dict[str, Any]

ACCENT, FAINT, MUTED, LINE = "var(--accent)", "var(--accent-faint)", "var(--muted)", "var(--line)"
BAND_FILL = "var(--accent-wash)"
REFERENCE: dict[str, Any] = {
    "mode": "lines",
    "line": {"color": MUTED, "width": 1, "dash": "dot"},
    "hoverinfo": "skip",
}


class Observation(Protocol):
    @property
    def n(self) -> int: ...
    @property
    def actual(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


def figure(traces: Sequence[dict[str, Any]], **layout: Any) -> Figure:
    """Return a Plotly figure as plain JSON data.

    Building Plotly's own objects would take ten times as long as computing the figure's numbers. The tests
    validate every figure with Plotly instead.
    """
    return {"data": list(traces), "layout": {"template": _template(), "showlegend": True, **layout}}


@cache
def _template() -> dict[str, Any]:
    import plotly.graph_objects as go  # A server whose charts nobody opens does without Plotly.

    axis = {
        "gridcolor": LINE,
        "linecolor": LINE,
        "zeroline": False,
        "fixedrange": True,
        "ticklabelstandoff": 6,
        "automargin": True,
        "title": {"standoff": 10},
    }
    layout = {
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "Inter, system-ui, sans-serif", "size": 13, "color": MUTED},
        "margin": {"l": 8, "r": 16, "t": 8, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hoverlabel": {"bgcolor": "var(--surface)", "bordercolor": LINE, "font": {"color": "var(--text)"}},
        "hoverdistance": 40,  # A finger need not hit a point exactly.
        "barcornerradius": 4,
        "xaxis": axis,
        "yaxis": axis | {"tickformat": ".0%"},
    }
    return dict(go.layout.Template(layout=layout).to_plotly_json())


def observed(points: Sequence[Observation]) -> dict[str, Any]:
    """Return the Plotly trace properties that show actual recall rates with confidence intervals as error
    bars.
    """
    return {
        "y": [point.actual for point in points],
        "customdata": [point.n for point in points],
        "marker": {"color": ACCENT, "size": 8},
        "line": {"color": ACCENT, "width": 2},
        "error_y": {
            "array": [point.high - point.actual for point in points],
            "arrayminus": [point.actual - point.low for point in points],
            "color": FAINT,
            "width": 0,
        },
    }


def recall_axis_range(lowest: float) -> list[float]:
    """Return the range of a recall axis, from a multiple of 5% below `lowest` to just above 100%."""
    start = max(0.0, floor(lowest * 20 - 0.2) / 20)
    return [start, 1 + (1 - start) / 40]

"""Builds the Plotly figures for retention forecasts and plan previews."""

from collections.abc import Mapping, Sequence

from core.web.plotting import ACCENT, FAINT, Figure, figure
from scheduling.forecasts.costs import RETENTIONS, Cost

_RETENTION_AXIS = {"tickformat": ".0%", "title": {"text": "Target"}, "range": [0.695, 0.995]}


def minutes_by_retention(lines: Mapping[str, Mapping[float, float]], cheapest: float | None = None) -> Figure:
    traces: list[Figure] = [
        {
            "x": list(line),
            "y": list(line.values()),
            "name": name,
            "mode": "lines",
            "line": {"color": colour, "width": 2},
            "hovertemplate": "%{x:.0%}: %{y:,.1f} minutes<extra></extra>",
        }
        for (name, line), colour in zip(lines.items(), (ACCENT, FAINT), strict=False)
    ]
    if cheapest:
        mark = {
            "x": [cheapest],
            "y": [next(iter(lines.values()))[cheapest]],
            "marker": {"color": ACCENT, "size": 10},
        }
        traces[0]["showlegend"] = False
        traces.append(
            traces[0]
            | mark
            | {"mode": "markers", "name": "Least time per card remembered", "showlegend": True}
        )
    return _by_retention(traces, "Minutes a day")


def known_by_retention(costs: Sequence[Cost]) -> Figure:
    trace = {
        "x": RETENTIONS,
        "y": [cost.known for cost in costs],
        "mode": "lines",
        "line": {"color": ACCENT, "width": 2},
        "hovertemplate": "%{x:.0%}: %{y:,.0f} cards<extra></extra>",
    }
    return _by_retention([trace], "Cards remembered")


def _by_retention(traces: list[Figure], title: str) -> Figure:
    return figure(
        traces,
        showlegend=len(traces) > 1,
        xaxis=_RETENTION_AXIS,
        yaxis={"title": {"text": title}, "tickformat": ",~r", "rangemode": "tozero"},
    )

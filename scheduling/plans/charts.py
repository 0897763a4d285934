"""Builds the Plotly figures of plan previews."""

from collections.abc import Mapping, Sequence

from core.basics.days import Day, to_date
from core.web.plotting import ACCENT, MUTED, REFERENCE, Figure, figure, recall_axis_range


def due_by_day(today: Day, before: Sequence[int], after: Sequence[int]) -> Figure:
    days = [to_date(today + ahead).isoformat() for ahead in range(len(after))]
    common = {"x": days, "hovertemplate": "%{x|%-d %b}: %{y:,} cards<extra></extra>"}
    as_it_is = {
        "y": before,
        "name": "Without it",
        "mode": "lines",
        "line": {"color": MUTED, "width": 1.5, "shape": "hvh"},
    }
    planned = {"y": after, "name": "With the plan", "type": "bar", "marker": {"color": ACCENT}}
    return figure(
        [common | planned, common | as_it_is],
        xaxis=_date_axis(len(days)),
        yaxis={"title": {"text": "Cards due"}, "tickformat": ",~r", "rangemode": "tozero"},
    )


def recall_until_exam(planned: Mapping[Day, float], unplanned: Mapping[Day, float], goal: float) -> Figure:
    days = [to_date(day).isoformat() for day in planned]
    lines = [("With the plan", planned, ACCENT, 3), ("Without it", unplanned, MUTED, 1.5)]
    traces = [
        {
            "x": days,
            "y": list(recall.values()),
            "name": name,
            "mode": "lines",
            "line": {"color": colour, "width": width},
            "hovertemplate": "%{x|%-d %b}: %{y:.0%}<extra></extra>",
        }
        for name, recall, colour, width in lines
    ]
    return figure(
        [*traces, {"x": [days[0], days[-1]], "y": [goal, goal], "name": "Your goal", **REFERENCE}],
        xaxis=_date_axis(max(planned) - min(planned)),
        yaxis={"range": recall_axis_range(min(*planned.values(), *unplanned.values(), goal))},
    )


def _date_axis(days: int) -> dict[str, object]:
    axis = {"type": "date", "showgrid": False, "tickformat": "%-d %b" if days < 180 else "%b %Y", "nticks": 5}
    return axis | {"dtick": 86_400_000} if days < 6 else axis

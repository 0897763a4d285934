"""The Plotly figures of the comparison report.

A Plotly trace whose `meta` names a model is shown only while the user has selected that model.
"""

from analytics.evaluation.calibration import Bin, wilson_interval
from analytics.evaluation.summary import SIGNIFICANCE_LEVEL, Summary
from core.web.plotting import ACCENT, FAINT, LINE, REFERENCE, Figure, figure, observed

_MIN_PER_BIN = 10


def losses(summary: Summary) -> Figure:
    traces, titles = [], [each.model.title for each in summary.standings]
    for at_review_time, name, colour in (
        (False, "Can set a due date", FAINT),
        (True, "Cannot set a due date", LINE),
    ):
        standings = summary.of_kind(at_review_time=at_review_time)
        means = [[limit or 0.0 for limit in each.unweighted["log_loss"]] for each in standings]
        trace = {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": [each.model.title for each in standings],
            "x": [value for value, _, _ in means],
            "marker": {"color": colour},
            "hovertemplate": "%{y}: %{x:.4f}<extra></extra>",
            "error_x": {
                "array": [high - value for value, _, high in means],
                "arrayminus": [value - low for value, low, _ in means],
                "visible": summary.units > 1,
                "color": "var(--text)",
                "thickness": 1,
                "width": 2,
            },
        }
        traces += [trace] * bool(standings)
    return figure(
        traces,
        height=110 + 24 * len(titles),
        barmode="overlay",
        xaxis={"title": {"text": "Log loss (lower is better)"}},
        yaxis={"categoryarray": titles[::-1], "tickformat": "", "dtick": 1},
    )


def superiority(summary: Summary) -> Figure:
    standings, titles = summary.standings, [each.model.title for each in summary.standings]
    pairwise = [[row.pairwise.get(column.model.name) for column in standings] for row in standings]
    trace = {
        "type": "heatmap",
        "x": titles,
        "y": titles,
        "z": [[pair and pair.wins for pair in row] for row in pairwise],
        "customdata": [[pair and pair.p_value for pair in row] for row in pairwise],
        "text": [
            [f"{100 * d.wins:.0f}{'*' * (d.p_value < SIGNIFICANCE_LEVEL)}" if d else "" for d in row]
            for row in pairwise
        ],
        "texttemplate": "%{text}",
        "textfont": {"size": 11, "color": "var(--text)"},
        "hovertemplate": "%{y} beats %{x} in %{z:.0%}<br>p = %{customdata:.2g}<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[0, "var(--danger-faint)"], [0.5, "var(--hover)"], [1, FAINT]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    axis = {"showgrid": False, "showline": False, "dtick": 1, "tickformat": ""}
    return figure(
        [trace],
        height=130 + 26 * len(titles),
        meta={"min_width": 170 + 36 * len(titles)},
        xaxis=axis | {"side": "top", "tickangle": -45},
        yaxis=axis | {"autorange": "reversed"},
    )


def calibration(summary: Summary) -> Figure:
    traces = [{"x": [0, 1], "y": [0, 1], "name": "A perfect model", **REFERENCE}]
    for each in summary.standings:
        bins = [
            Bin(n, predicted, actual, *wilson_interval(round(actual * n), n))
            for n, predicted, actual in each.bins
            if n >= _MIN_PER_BIN
        ]
        traces.append(
            {
                "meta": each.model.name,
                "name": each.model.title,
                "x": [point.predicted for point in bins],
                "mode": "lines+markers",
                "hovertemplate": "Predicted %{x:.1%}<br>Recalled %{y:.1%} of %{customdata:,}<extra></extra>",
                **observed(bins),
            }
        )
    return figure(
        traces,
        xaxis={"title": {"text": "Predicted chance"}, "tickformat": ".0%", "range": [0, 1.02]},
        yaxis={"title": {"text": "Remembered"}, "range": [0, 1.02]},
    )


def curves(summary: Summary) -> Figure:
    drawn = [each for each in summary.standings if each.curve]
    lines = [
        {
            "x": list(each.curve),
            "y": list(each.curve.values()),
            "name": each.model.title,
            "mode": "lines",
            "hovertemplate": "%{fullData.name}<br>%{y:.1%} after %{x} days<extra></extra>",
        }
        for each in drawn
    ]
    others = [
        line
        | {"name": "All models", "line": {"color": LINE, "width": 1.5}, "hoverinfo": "skip"}
        | {"hovertemplate": "", "showlegend": line is lines[0]}
        for line in lines
    ]
    chosen = [
        line | {"meta": each.model.name, "line": {"color": ACCENT, "width": 2.5}}
        for line, each in zip(lines, drawn, strict=True)
    ]
    return figure(
        others + chosen,
        xaxis={
            "title": {"text": "Days since the last review"},
            "type": "log",
            "tickvals": [1, 7, 30, 90, 365],
        },
        yaxis={"title": {"text": "Predicted chance"}, "range": [0, 1.02]},
    )

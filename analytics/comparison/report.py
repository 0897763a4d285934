"""Renders the comparison report, either for the app's pages or as a self-contained HTML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from analytics.comparison import figures
from analytics.evaluation.provenance import provenance_lines
from analytics.evaluation.summary import Summary

_INLINED = {
    "css": "css/app.css",
    "theme_js": "js/theme.js",
    "plotly_js": "vendor/plotly/plotly-cartesian.min.js",
    "charts_js": "js/charts.js",
}


def report_context(summary: Summary, marks: Mapping[str, str]) -> dict[str, Any]:
    """`marks` holds, by model name, the words that say who uses a model."""
    groups = {
        "Models that can set a due date": summary.of_kind(at_review_time=False),
        "Models that can only predict at the moment of a review": summary.of_kind(at_review_time=True),
    }
    best, *others = summary.of_kind(at_review_time=False) or summary.standings
    return {
        "summary": summary,
        "groups": {
            title: [(each, marks.get(each.model.name)) for each in standings]
            for title, standings in groups.items()
            if standings
        },
        "best": best,
        "has_both_groups": all(groups.values()),
        "as_good": [each.model.title for each in others if (each.behind.low or 0) <= 0],
        "provenance": provenance_lines(summary),
        "unit": "learners" if summary.learners > 1 else "stretches of time",
        "losses_figure": figures.losses(summary),
        "superiority_figure": len(summary.standings) > 1 and figures.superiority(summary),
        "calibration_figure": figures.calibration(summary),
        "curves_figure": any(each.curve for each in summary.standings) and figures.curves(summary),
    }


def report_html(summary: Summary, skipped: Mapping[str, str], *, outlier_filter: bool) -> str:
    files = {key: Path(str(finders.find(name))).read_text(encoding="utf-8") for key, name in _INLINED.items()}
    context = {"skipped": list(skipped.items()), "outlier_filter": outlier_filter}
    return render_to_string("comparison/file.html", report_context(summary, {}) | files | context)


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return "<title>Memory models compared · srsweb</title>".encode() in file.read(1000)

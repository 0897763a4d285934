"""Defines `Chart`, which holds one finding and its numbers.

The page's table, the CSV download and the API response are all built from it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.text import slugify

from core.text.plain import counted
from core.web.plotting import Figure

# With fewer reviews than these, a chart or a single point would mostly show random noise.
MIN_CHART_REVIEWS, MIN_POINT_REVIEWS = 50, 20

TEXT, DATE, COUNT, PERCENT, DECIMAL, SCORE = "text", "date", "count", "percent", "decimal", "score"
_FORMATS: dict[str, Callable[[Any], str]] = {
    TEXT: str,
    DATE: lambda day: f"{day.day} {day:%b %Y}",
    COUNT: "{:,.0f}".format,
    PERCENT: "{:.1%}".format,
    DECIMAL: "{:,.1f}".format,
    SCORE: "{:.4f}".format,
}


@dataclass(frozen=True)
class Chart:
    title: str
    subtitle: str = ""
    columns: Sequence[tuple[str, str]] = ()  # Each column is a heading and a format, such as PERCENT.
    rows: Sequence[Sequence[Any]] = ()
    figure: Figure | None = None  # If there is no figure, the page shows only the table.
    note: str = ""
    links: Sequence[str] = ()  # If there are links, there is one URL for each row.
    missing: int = 0  # This is how many more reviews or cards the chart needs.

    @property
    def keys(self) -> list[str]:
        return [slugify(heading).replace("-", "_") for heading, _ in self.columns]

    @property
    def cells(self) -> list[tuple[str, list[tuple[str, bool]]]]:
        """Return each row as (link, cells), where each cell is (formatted text, whether it is a number)."""
        kinds = [kind for _, kind in self.columns]
        return [
            (
                link,
                [
                    ("–" if x is None else _FORMATS[kind](x), kind not in (TEXT, DATE))
                    for x, kind in zip(row, kinds, strict=True)
                ],
            )
            for row, link in zip(self.rows, self.links or [""] * len(self.rows), strict=True)
        ]


def placeholder_if_too_few(question: str, review_count: int, qualifier: str = "") -> Chart | None:
    """Return a chart that says how many more reviews are needed, or None if there are enough."""
    if review_count >= MIN_CHART_REVIEWS:
        return None
    missing = MIN_CHART_REVIEWS - review_count
    return Chart(question, f"This needs {counted(missing, 'more review')}{qualifier}.", missing=missing)

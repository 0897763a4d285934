"""Defines `Chart`, which holds one finding and its numbers.

The page's table, the CSV download and the API response are all built from it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.text import slugify

from core.text.plain import counted
from core.web.plotting import Figure

# With fewer reviews than these, a chart or a single point would mostly show random noise.
MIN_CHART_REVIEWS, MIN_POINT_REVIEWS = 50, 20
PRACTICE_CARDS = 20

TEXT, DATE, COUNT, PERCENT, DECIMAL, SCORE = "text", "date", "count", "percent", "decimal", "score"
_FORMATS: dict[str, Callable[[Any], str]] = {
    TEXT: str,
    DATE: lambda day: f"{day.day} {day:%b %Y}",
    COUNT: "{:,.0f}".format,
    PERCENT: "{:.1%}".format,
    DECIMAL: "{:,.1f}".format,
    SCORE: "{:.4f}".format,
}


# A column's name is its key in the API and in CSV files, and must stay. These have another heading on a page.
_HEADINGS = {
    "Actual": "You remembered",
    "Predicted": "We expected",
    "Desired": "Your target",
    "Low": "Could be as low as",
    "High": "Could be as high as",
    "Passed": "Right",
    "Recall": "Chance of remembering",
    "Stability": "Memory lasts",
    "Chance of recall": "Chance of remembering",
    "Wait in stabilities": "Wait ÷ time that memory lasts",
    "Cards met": "Cards studied",
    "Beyond chance": "More than luck",
    "Floor": "Lowest (days)",
}


class Practice(NamedTuple):
    """A button that starts practising the cards of a search."""

    label: str
    search: str


@dataclass(frozen=True)
class Chart:
    title: str
    subtitle: str = ""
    columns: Sequence[tuple[str, str]] = ()  # Each column is a name and a format, such as PERCENT.
    rows: Sequence[Sequence[Any]] = ()
    figure: Figure | None = None  # If there is no figure, the page shows only the table.
    note: str = ""
    links: Sequence[str] = ()  # If there are links, there is one URL for each row.
    missing: int = 0  # This is how many more reviews or cards the chart needs.
    practice: Practice | None = None

    @property
    def keys(self) -> list[str]:
        return [slugify(name).replace("-", "_") for name, _ in self.columns]

    @property
    def headings(self) -> list[tuple[str, bool]]:
        """Return each column's heading, and whether it holds numbers."""
        return [(_HEADINGS.get(name, name), kind not in (TEXT, DATE)) for name, kind in self.columns]

    @property
    def cells(self) -> list[tuple[str, list[tuple[str, str, bool]]]]:
        """Return each row's link and cells. A cell is its text, followed by its entry of `headings`."""
        formats, headings = [_FORMATS[kind] for _, kind in self.columns], self.headings
        return [
            (
                link,
                [
                    ("–" if x is None else format(x), *heading)
                    for x, format, heading in zip(row, formats, headings, strict=True)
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

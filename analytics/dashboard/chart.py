"""One finding with its numbers, from which come the figure's table, its CSV and the API's reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.text import slugify

from core.text.plain import counted
from core.web.plotting import Figure

# With fewer reviews than these, a chart or one of its points would show chance.
MIN_FOR_CHART, MIN_FOR_POINT = 50, 20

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
    columns: Sequence[tuple[str, str]] = ()  # Each one's heading and kind.
    rows: Sequence[Sequence[Any]] = ()
    figure: Figure | None = None  # Without one, the table is the chart.
    note: str = ""
    links: Sequence[str] = ()  # For each row.
    missing: int = 0  # How many more reviews it takes.

    @property
    def keys(self) -> list[str]:
        return [slugify(heading).replace("-", "_") for heading, _ in self.columns]

    @property
    def cells(self) -> list[tuple[str, list[tuple[str, bool]]]]:
        """For each row its link, and each cell's text with whether that is a number."""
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


def too_few(question: str, have: int, which: str = "") -> Chart | None:
    if have >= MIN_FOR_CHART:
        return None
    missing = MIN_FOR_CHART - have
    return Chart(question, f"This needs {counted(missing, 'more review')}{which}.", missing=missing)

"""Formats a comparison summary as a text table."""

from analytics.evaluation.provenance import provenance_lines
from analytics.evaluation.summary import METRICS, Mean, ModelResult, Summary
from core.text.plain import counted


def table_lines(summary: Summary) -> list[str]:
    several = summary.learners > 1
    lines = [f"{counted(summary.learners, 'learner')}, {counted(summary.reviews, 'scored review')}."]
    for at_review_time, heading in ((False, "Can set a due date"), (True, "At review time")):
        if standings := summary.of_kind(at_review_time=at_review_time):
            header = [heading, "Log loss", "RMSE (bins)", "AUC", *["Weighted log loss"] * several]
            lines += ["", _line(header), *(_line(_cells(each, weighted=several)) for each in standings)]
    among = counted(summary.units, "learner") if several else f"{summary.units} stretches of time"
    small_sample_warning = ["With so few, the ranges are too narrow, and any lead could be chance."] * (
        summary.units < 8
    )
    return [
        *lines,
        "",
        "Compare the models by log loss, which measures how far off their predictions were. "
        "Lower is better. Brackets show how far a score could move by chance (99% bootstrap "
        f"intervals among {among}).",
        *small_sample_warning,
        *provenance_lines(summary),
    ]


def _cells(result: ModelResult, *, weighted: bool) -> list[str]:
    means = [
        *(result.unweighted[metric] for metric in METRICS),
        *[result.weighted["log_loss"]] * weighted,
    ]
    return [result.model.name + " †" * bool(result.weights), *map(_with_margin, means)]


def _with_margin(mean: Mean) -> str:
    value = "–" if mean.value is None else f"{mean.value:.4f}"
    return value if mean.low is None or mean.high is None else f"{value} [{mean.low:.3f}, {mean.high:.3f}]"


def _line(cells: list[str]) -> str:
    return (f"{cells[0]:<20}" + "".join(f"{cell:<23}" for cell in cells[1:])).rstrip()

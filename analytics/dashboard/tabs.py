"""Lists the dashboard's charts and the deeper pages on which they appear."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from analytics.dashboard import calibration, cards, groups, reading, retention, workload
from analytics.dashboard.chart import Chart
from analytics.dashboard.data import DashboardData
from analytics.dashboard.overview import QUESTIONS, Question, sums_for


def _answer(question: Question, data: DashboardData) -> Chart:
    return question.answer(data, sums_for(data))


CHARTS: dict[str, Callable[[DashboardData], Chart]] = {
    **{name: partial(_answer, question) for name, question in QUESTIONS.items()},
    "reliability": calibration.reliability,
    "scores": calibration.scores,
    "calibration-over-time": calibration.calibration_over_time,
    "worst-group": groups.worst_group,
    **{f"by-{name}": partial(groups.by_group, grouping) for name, grouping in groups.GROUPINGS.items()},
    "retention": retention.retention_over_time,
    "true-retention": retention.true_retention,
    "forgetting-curve": retention.forgetting_curve,
    "knowledge": retention.knowledge,
    "today": workload.today,
    "calendar": workload.calendar,
    "forecast": workload.forecast,
    "time": workload.time_spent,
    "buttons": workload.buttons,
    "stability": cards.stability,
    "difficulty": cards.difficulty,
    "recall": cards.recall,
    "failing": cards.failing,
    "fading": reading.fading,
    "reading-stability": reading.reading_stability,
    "cycles": reading.cycles,
}


class Tab(NamedTuple):
    title: str
    section: str  # This is the heading in docs/dashboard.md.
    charts: tuple[str, ...]


TABS = {
    "calibration": Tab(
        "Predictions",
        "calibration",
        (
            *("reliability", "by-interval", "calibration-over-time", "scores", "worst-group"),
            *(f"by-{name}" for name in groups.GROUPINGS if name != "interval"),
        ),
    ),
    "retention": Tab(
        "Remembering", "retention", ("retention", "true-retention", "forgetting-curve", "knowledge")
    ),
    "work": Tab("Work", "work-and-cards", ("today", "calendar", "forecast", "time", "buttons")),
    "cards": Tab("Cards", "work-and-cards", ("stability", "difficulty", "recall", "failing")),
    "reading": Tab("Reading", "work-and-cards", ("fading", "reading-stability", "cycles")),
}

"""Lists the dashboard's charts and the tabs on which they appear."""

from collections.abc import Callable
from functools import partial

from analytics.dashboard import calibration, cards, groups, reading, retention, workload
from analytics.dashboard.chart import Chart
from analytics.dashboard.data import DashboardData

CHARTS: dict[str, Callable[[DashboardData], Chart]] = {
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

TABS = {
    "overview": ("reliability", "retention"),
    "calibration": (
        "reliability",
        "by-interval",
        "calibration-over-time",
        "scores",
        "worst-group",
        *(f"by-{name}" for name in groups.GROUPINGS if name != "interval"),
    ),
    "retention": ("retention", "true-retention", "forgetting-curve", "knowledge"),
    "work": ("today", "calendar", "forecast", "time", "buttons"),
    "cards": ("stability", "difficulty", "recall", "failing"),
    "reading": ("fading", "reading-stability", "cycles"),
}

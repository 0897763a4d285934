from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from analytics.dashboard.calibration import VERDICT_LABELS, needs_backtest
from analytics.dashboard.cards import recall_of_each_card
from analytics.dashboard.chart import MIN_CHART_REVIEWS
from analytics.dashboard.data import DashboardData, Filters
from analytics.dashboard.retention import scheduled_retention, true_retention_rows
from analytics.dashboard.tabs import CHARTS, TABS
from analytics.dashboard.workload import streak_of
from analytics.evaluation.calibration import bin_of
from core.basics.days import now_ms
from core.models import Deck
from core.text.plain import counted, percent
from core.web.requests import row_from_query, user_of

MAX_DAYS, MAX_TAG_LENGTH = 36_500, 200
_PERIODS = {7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last 365 days"}


def dashboard_page(request: HttpRequest, tab: str = "overview") -> HttpResponse:
    user, text = user_of(request), request.GET.get("days", "")[:6]
    decks = Deck.objects.owned_by(user).live()
    days = min(int(text), MAX_DAYS) or None if text.isdecimal() else None
    tag = "".join(filter(str.isprintable, request.GET.get("tag", "")[:MAX_TAG_LENGTH])).strip()
    data = DashboardData(
        user, now_ms(), filters := Filters(row_from_query(request, "deck", decks), tag, days)
    )
    query = QueryDict(mutable=True)
    query.update(
        {name: str(getattr(value, "pk", value)) for name, value in filters._asdict().items() if value}
    )
    charts = {name: CHARTS[name](data) for name in TABS[tab]}
    if tab == "calibration" and not charts["reliability"].rows:
        # The other charts would only repeat the message that there is too little data.
        charts = {"reliability": charts["reliability"]}
    context = {
        "tab": tab,
        "charts": charts,
        "has_figures": any(chart.figure for chart in charts.values()),
        "headlines": _headlines(data) if tab == "overview" else [],
        "filters": filters,
        "query": query.urlencode(),
        "decks": sorted(decks, key=lambda deck: deck.folded_path),
        "periods": _PERIODS | ({days: f"Last {counted(days, 'day')}"} if days else {}),
        "is_new": not len(data.history) and tab != "reading",
        "matches_nothing": bool(filters.deck or tag) and not data.cards.exists(),
        "model_job": data.model_job,
    }
    return render(request, "dashboard.html", context)


def _headlines(data: DashboardData) -> list[tuple[str, Any, str]]:
    reviews, recalls, streak = true_retention_rows(data), recall_of_each_card(data), streak_of(data)
    remembered, target_text, gap, verdict = "–", "Too few reviews", "–", "Too few reviews"
    if needs_backtest(data):
        verdict = "Being tested" if data.model_job else "Not tested yet"
    if len(reviews) >= MIN_CHART_REVIEWS:
        remembered, desired = (
            percent(data.history.recalled[reviews].mean(), 1),
            scheduled_retention(data, reviews),
        )
        target_text = f"Aiming for {percent(desired)}" if desired else f"Of {counted(len(reviews), 'review')}"
    if len(data.scored_rows) >= MIN_CHART_REVIEWS:
        found = data.gap
        # Both percentages are rounded before subtracting, so that the difference agrees with the rounded
        # percentages in the chart's title.
        overall = bin_of(*data.outcomes)
        gap, verdict = (
            f"{round(100 * overall.actual, 1) - round(100 * overall.predicted, 1):+.1f} pts".replace(
                "-", "−"
            ),
            VERDICT_LABELS[found.verdict],
        )
    known, of_cards = "–", "No card is in study"
    if recalls:
        known, of_cards = f"{sum(recalls):,.0f}", f"Estimated, of {len(recalls):,} in study"
    return [
        ("Actual minus predicted", gap, verdict),
        ("Remembered", remembered, target_text),
        ("Cards you would recall", known, of_cards),
        ("Streak", counted(streak.current, "day"), f"Longest {streak.longest:,}"),
    ]

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from analytics.dashboard.calibration import VERDICTS, awaits_fit
from analytics.dashboard.chart import MIN_FOR_CHART
from analytics.dashboard.facts import Facts, Filters
from analytics.dashboard.retention import desired_then, knowledge_on, reviews_of
from analytics.dashboard.tabs import CHARTS, TABS
from analytics.dashboard.work import streak_of
from analytics.evaluation.calibration import bin_of
from core.domain.days import now_ms
from core.models import Deck, Job
from core.text.plain import counted, percent
from core.web.requests import chosen, user_of

MAX_DAYS, MAX_TAG_LENGTH = 36_500, 200
_PERIODS = {7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last 365 days"}


def dashboard_page(request: HttpRequest, tab: str = "overview") -> HttpResponse:
    user, text = user_of(request), request.GET.get("days", "")[:6]
    decks = Deck.objects.owned_by(user).live()
    days = min(int(text), MAX_DAYS) or None if text.isdecimal() else None
    tag = "".join(filter(str.isprintable, request.GET.get("tag", "")[:MAX_TAG_LENGTH])).strip()
    facts = Facts(user, now_ms(), filters := Filters(chosen(request, "deck", decks), tag, days))
    query = QueryDict(mutable=True)
    query.update(
        {name: str(getattr(value, "pk", value)) for name, value in filters._asdict().items() if value}
    )
    charts = {name: CHARTS[name](facts) for name in TABS[tab]}
    if tab == "calibration" and not charts["reliability"].rows:
        charts = {"reliability": charts["reliability"]}  # The others would only repeat what it lacks.
    context = {
        "tab": tab,
        "charts": charts,
        "has_figures": any(chart.figure for chart in charts.values()),
        "headlines": _headlines(facts) if tab == "overview" else [],
        "filters": filters,
        "query": query.urlencode(),
        "decks": sorted(decks, key=lambda deck: deck.folded_path),
        "periods": _PERIODS | ({days: f"Last {counted(days, 'day')}"} if days else {}),
        "is_new": not len(facts.history) and tab != "reading",
        "matches_nothing": bool(filters.deck or tag) and not facts.cards.exists(),
        "fit": Job.objects.owned_by(user).unfinished().filter(kind="optimize").first(),
    }
    return render(request, "dashboard.html", context)


def _headlines(facts: Facts) -> list[tuple[str, Any, str]]:
    reviews, (known, met), streak = reviews_of(facts), knowledge_on(facts, facts.today), streak_of(facts)
    remembered, aim, gap, verdict = "–", "Too few reviews", "–", "Too few reviews"
    if awaits_fit(facts):
        verdict = "No model is fitted yet"
    if len(reviews) >= MIN_FOR_CHART:
        remembered, desired = percent(facts.history.recalled[reviews].mean(), 1), desired_then(facts, reviews)
        aim = f"Aiming for {percent(desired)}" if desired else f"Of {counted(len(reviews), 'review')}"
    if len(facts.judged) >= MIN_FOR_CHART:
        found = facts.gap
        whole = bin_of(*facts.outcomes)  # The tile must agree with the rounded figures beside it.
        gap, verdict = (
            f"{round(100 * whole.actual, 1) - round(100 * whole.predicted, 1):+.1f} pts".replace("-", "−"),
            VERDICTS[found.verdict],
        )
    return [
        ("Actual minus predicted", gap, verdict),
        ("Remembered", remembered, aim),
        ("Cards you would recall", f"{known:,.0f}", f"Estimated, of {met:,} met"),
        ("Streak", counted(streak.current, "day"), f"Longest {streak.longest:,}"),
    ]

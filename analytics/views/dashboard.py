from collections.abc import Iterable
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from analytics.dashboard.chart import PRACTICE_CARDS, Chart
from analytics.dashboard.data import DashboardData, Filters
from analytics.dashboard.overview import QUESTIONS, sums_for
from analytics.dashboard.tabs import CHARTS, TABS
from core.basics.days import now_ms
from core.models import Deck, Review
from core.text.plain import counted
from core.web.requests import row_from_query, user_of

MAX_DAYS, MAX_TAG_LENGTH = 36_500, 200
_PERIODS = {7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last 365 days"}


def overview_page(request: HttpRequest) -> HttpResponse:
    sums = sums_for(data := _filtered_data(request))
    answers = [(name, question, question.answer(data, sums)) for name, question in QUESTIONS.items()]
    context = _shared_context(data, (chart for *_, chart in answers)) | {
        "title": "Dashboard",
        "answers": answers,
        "practice_cards": PRACTICE_CARDS,
    }
    return render(request, "dashboard/overview.html", context)


def details_page(request: HttpRequest, tab: str) -> HttpResponse:
    data, (title, section, names) = _filtered_data(request), TABS[tab]
    charts = {name: CHARTS[name](data) for name in names}
    if tab == "calibration" and not charts["reliability"].rows:
        # The other charts would only repeat the message that there is too little data.
        charts = {"reliability": charts["reliability"]}
    context = _shared_context(data, charts.values()) | {"title": title, "section": section, "charts": charts}
    if tab == "reading":
        context["is_new"] = False
    return render(request, "dashboard/details.html", context)


def _filtered_data(request: HttpRequest) -> DashboardData:
    user, text = user_of(request), request.GET.get("days", "")[:6]
    deck = row_from_query(request, "deck", Deck.objects.owned_by(user).live())
    days = min(int(text), MAX_DAYS) or None if text.isdecimal() else None
    tag = "".join(filter(str.isprintable, request.GET.get("tag", "")[:MAX_TAG_LENGTH])).strip()
    return DashboardData(user, now_ms(), Filters(deck, tag, days))


def _shared_context(data: DashboardData, charts: Iterable[Chart]) -> dict[str, Any]:
    filters, query = data.filters, QueryDict(mutable=True)
    query.update(
        {name: str(getattr(value, "pk", value)) for name, value in filters._asdict().items() if value}
    )
    has_figures = any(chart.figure for chart in charts)
    return {
        "has_figures": has_figures,
        "filters": filters,
        "query": query.urlencode(),
        "decks": sorted(Deck.objects.owned_by(data.user).live(), key=lambda deck: deck.folded_path),
        "periods": _PERIODS
        | ({filters.days: f"Last {counted(filters.days, 'day')}"} if filters.days else {}),
        "is_new": not (has_figures or Review.objects.owned_by(data.user).answers().exists()),
        "matches_nothing": bool(filters.deck or filters.tag) and not data.cards.exists(),
        "model_job": data.model_job,
    }

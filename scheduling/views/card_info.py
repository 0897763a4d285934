"""Renders the dialog with a card's state, forgetting curve and history.

The curve is drawn without Plotly, because the study page does not load that library.
"""

from math import floor
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from core.basics.days import DAY_S, now_ms
from core.models import Card
from core.web.requests import user_of
from scheduling.card_state.forgetting_curve import Point, forgetting_curve
from scheduling.card_state.memory_columns import retrievability
from scheduling.intervals.explanation import why_this_interval
from scheduling.retention.policy import policy_of

_FLAGS = dict(enumerate(["Red", "Orange", "Green", "Blue", "Pink", "Turquoise", "Purple"], 1))


def card_info_fragment(request: HttpRequest, pk: int) -> HttpResponse:
    user, now = user_of(request), now_ms()
    card = get_object_or_404(Card.objects.owned_by(user).live().with_content(), pk=pk)
    retention, curve = (
        policy_of(user).of_deck(card.live_deck).value,
        forgetting_curve(user, card, now),
    )
    context = {
        "card": card,
        "template": card.live_note.note_type.layout.card_name(card.ord),
        "is_buried": card.buried_until_day > user.calendar.day_of(now),
        "flag": _FLAGS.get(card.flag),
        "stability_s": card.stability and card.stability * DAY_S,
        "recall": retrievability(user, card, now),
        "retention": retention,
        "why": why_this_interval(user, card, retention),
        "plot": _plot(curve, retention, now) if curve else None,
        "reviews": card.reviews.not_undone().order_by("-at_ms"),
    }
    return render(request, "parts/card_info.html", context)


def _plot(curve: list[Point], retention: float, now: int) -> dict[str, Any]:
    """Return the curve's coordinates, scaled to a box of 100 by 100 units."""
    first_ms, last_ms = curve[0].at_ms, curve[-1].at_ms
    lowest = floor(20 * min(retention - 0.02, *(point.recall for point in curve))) / 20

    def x(at_ms: int) -> float:
        return round(100 * (at_ms - first_ms) / (last_ms - first_ms), 2)

    def y(recall: float) -> float:
        return round(100 * (1 - recall) / (1 - lowest), 2)

    return {
        "points": " ".join(f"{x(point.at_ms)},{y(point.recall)}" for point in curve),
        "target_y": y(retention),
        "now_x": x(now),
        "lowest": lowest,
        "first_ms": first_ms,
        "last_ms": last_ms,
    }

"""Charts about reading decks. Opening a reading card is not a graded answer, so no other chart counts it."""

import numpy as np
from django.db.models import QuerySet
from django.utils.dateformat import format as date_format
from django.utils.text import Truncator

from analytics.dashboard import figures
from analytics.dashboard.cards import histogram, links_to_bins
from analytics.dashboard.chart import COUNT, DATE, DECIMAL, PERCENT, SCORE, TEXT, Chart
from analytics.dashboard.data import DashboardData
from analytics.dashboard.periods import MAX_PERIODS
from core.basics.days import to_date
from core.models import Card, Deck
from core.text.plain import counted
from scheduling.card_state.recall_sql import reading_recall_in_sql
from scheduling.models import DownscaleCycle
from scheduling.reading_decks.cycles import next_cycle_ms
from scheduling.reading_decks.rule import site_rule

_FADED_RECALL = 0.8
_MAX_CARDS_SHOWN = 10
_DAYS_EDGES: dict[float, str] = {
    0: "<2",
    2: "2–4",
    4: "4–6",
    6: "6–8",
    8: "8–10",
    10: "10–15",
    15: "15–30",
    30: "30+",
}
_NONE_OPENED = "This fills in once you open a reading card."


def _opened(data: DashboardData) -> QuerySet[Card]:
    return data.cards.filter(suspended=False, stability__isnull=False, deck__mode=Deck.Mode.READING)


def fading(data: DashboardData) -> Chart:
    cards = _opened(data).annotate(recall=reading_recall_in_sql(data.now_ms))
    if not (
        lowest := list(
            cards.order_by("recall", "pk").values_list("pk", "note__sort_text", "last_answer_day", "recall")[
                :_MAX_CARDS_SHOWN
            ]
        )
    ):
        return Chart("What is fading?", _NONE_OPENED)
    return Chart(
        f"{cards.filter(recall__lt=_FADED_RECALL).count():,} of {counted(cards.count(), 'reading card')} "
        f"have faded below {_FADED_RECALL:.0%}",
        "These have faded most. You are never tested on them, so only the order means much.",
        [("Card", TEXT), ("Last opened", DATE), ("Recall", PERCENT)],
        [
            (Truncator(text).chars(80) or "A card without text", to_date(day or 0), recall)
            for _, text, day, recall in lowest
        ],
        links=[data.browse_url(f"cid:{pk}") for pk, *_ in lowest],
    )


def reading_stability(data: DashboardData) -> Chart:
    if not (values := [each or 0 for each in _opened(data).values_list("stability", flat=True)]):
        return Chart("How long do your reading cards last?", _NONE_OPENED)
    return histogram(
        f"Your memory of a typical reading card lasts about {np.median(values):.1f} days",
        "This estimate rises a little when you open the card, and is lowered regularly while you do not.",
        "Days",
        values,
        _DAYS_EDGES,
        links_to_bins(data, "is:reading", "s", _DAYS_EDGES),
    )


def cycles(data: DashboardData) -> Chart:
    day_of, due_ms = data.user.calendar.day_of, next_cycle_ms(data.user, site_rule())
    next_cycle_text = (
        f"The next check is on {date_format(to_date(max(day_of(due_ms), data.today)), 'j F')}."
        if due_ms
        else _NONE_OPENED
    )
    in_period = DownscaleCycle.objects.owned_by(data.user).filter(
        at_ms__gte=data.user.calendar.start_ms(data.first_day)
    )
    if not (latest := list(in_period.order_by("-at_ms")[:MAX_PERIODS])):
        return Chart("No reading card has been checked for fading yet", next_cycle_text)
    dates = [to_date(day_of(each.at_ms)) for each in latest]
    return Chart(
        f"At the last check, {latest[0].downscaled:,} of {counted(latest[0].cards, 'card')} "
        "had not been opened, and faded",
        f"{next_cycle_text} It covers all your reading decks.",
        [("Day", DATE), ("Lowered", COUNT), ("Cards", COUNT), ("Factor", SCORE), ("Floor", DECIMAL)],
        [
            (day, each.downscaled, each.cards, each.factor, each.floor)
            for day, each in zip(dates, latest, strict=True)
        ],
        figures.bars(
            dates,
            [each.downscaled for each in latest],
            x_axis={"type": "date", "tickformat": "%-d %b", "nticks": 6},
            y_title="Cards that faded",
        )
        if len(latest) > 1
        else None,
    )

"""Reading decks, whose accesses enter no other chart."""

import numpy as np
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.dateformat import format as date_format
from django.utils.text import Truncator

from analytics.dashboard import drawing
from analytics.dashboard.cards import histogram
from analytics.dashboard.chart import COUNT, DATE, DECIMAL, PERCENT, SCORE, TEXT, Chart
from analytics.dashboard.facts import Facts
from analytics.dashboard.periods import MOST_PERIODS
from core.domain.days import to_date
from core.models import Card, Deck
from core.text.plain import counted
from scheduling.card_state.recall_sql import reading_recall_in_sql
from scheduling.models import DownscaleCycle
from scheduling.reading.cycles import next_cycle_ms
from scheduling.reading.rule import site_rule

_FADED = 0.8
_SHOWN = 10
_NONE_OPENED = "This fills in once you open a reading card."


def _opened(facts: Facts) -> QuerySet[Card]:
    return facts.cards.filter(suspended=False, stability__isnull=False, deck__mode=Deck.Mode.READING)


def fading(facts: Facts) -> Chart:
    cards = _opened(facts).annotate(recall=reading_recall_in_sql(facts.now_ms))
    if not (
        lowest := list(
            cards.order_by("recall", "pk").values_list("pk", "note__sort_text", "last_answer_day", "recall")[
                :_SHOWN
            ]
        )
    ):
        return Chart("What is fading?", _NONE_OPENED)
    return Chart(
        f"{cards.filter(recall__lt=_FADED).count():,} of {counted(cards.count(), 'reading card')} "
        f"faded below {_FADED:.0%}",
        "The lowest are these. No grade has tested the percentages, so trust their order only.",
        [("Card", TEXT), ("Last opened", DATE), ("Recall", PERCENT)],
        [
            (Truncator(text).chars(80) or "A card without text", to_date(day or 0), recall)
            for _, text, day, recall in lowest
        ],
        links=[f"{reverse('browse')}?q=cid:{pk}" for pk, *_ in lowest],
    )


def reading_stability(facts: Facts) -> Chart:
    if not (values := [each or 0 for each in _opened(facts).values_list("stability", flat=True)]):
        return Chart("How stable are your reading cards?", _NONE_OPENED)
    return histogram(
        f"A typical reading card has a stability of {np.median(values):.1f} days",
        "Opening a card raises it a little, and each cycle that it sits out lowers it.",
        "Days",
        values,
        {0: "<2", 2: "2–4", 4: "4–6", 6: "6–8", 8: "8–10", 10: "10–15", 15: "15–30", 30: "30+"},
    )


def cycles(facts: Facts) -> Chart:
    day_of, due_ms = facts.user.calendar.day_of, next_cycle_ms(facts.user, site_rule())
    coming = (
        f"The next is due on {date_format(to_date(max(day_of(due_ms), facts.today)), 'j F')}."
        if due_ms
        else _NONE_OPENED
    )
    own = DownscaleCycle.objects.owned_by(facts.user).filter(
        at_ms__gte=facts.user.calendar.start_ms(facts.first_day)
    )
    if not (latest := list(own.order_by("-at_ms")[:MOST_PERIODS])):
        return Chart("No downscale cycle has run", coming)
    dates = [to_date(day_of(each.at_ms)) for each in latest]
    return Chart(
        f"The last cycle lowered {latest[0].downscaled:,} of {counted(latest[0].cards, 'card')}",
        f"{coming} A cycle covers all your reading decks.",
        [("Day", DATE), ("Lowered", COUNT), ("Cards", COUNT), ("Factor", SCORE), ("Floor", DECIMAL)],
        [
            (day, each.downscaled, each.cards, each.factor, each.floor)
            for day, each in zip(dates, latest, strict=True)
        ],
        drawing.bars(
            dates,
            [each.downscaled for each in latest],
            x_axis={"type": "date", "tickformat": "%-d %b", "nticks": 6},
            y_title="Cards lowered",
        )
        if len(latest) > 1
        else None,
    )

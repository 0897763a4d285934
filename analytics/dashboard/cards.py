"""Charts about the current state of the learner's cards.

The period filter applies only to the chart of failing cards.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.text import Truncator

from analytics.dashboard import figures
from analytics.dashboard.calibration import calibration_placeholder
from analytics.dashboard.chart import COUNT, DECIMAL, TEXT, Chart
from analytics.dashboard.data import DashboardData
from core.models import Card, Deck
from core.search.sql import id_in
from core.text.plain import counted, percent
from scheduling.card_state.recall_sql import recall_in_sql

_MIN_CARDS = 10
_WORST_SHOWN = 10
_STABILITY_EDGES: dict[float, str] = {
    0: "<1d",
    1: "1–3d",
    3: "3–7d",
    7: "1–3w",
    21: "3w–2mo",
    61: "2–6mo",
    183: "6–12mo",
    365: "1–3y",
    1095: "3y+",
}


def _describe_days(days: float) -> str:
    if days >= 730:
        return counted(round(days / 365), "year")
    return (
        counted(round(days / 30.4), "month")
        if days >= 90
        else counted(round(days), "day")
        if days >= 1
        else "under a day"
    )


def histogram(
    title: str, subtitle: str, axis_title: str, values: Sequence[float], edges: dict[float, str]
) -> Chart:
    """Return a bar chart of the number of cards in each bin.

    `edges` maps each bin's lower edge to its label.
    """
    index = np.maximum(np.searchsorted(list(edges), values, "right") - 1, 0)
    counts, names = np.bincount(index, minlength=len(edges)).tolist(), list(edges.values())
    figure = figures.bars(
        [figures.label(name) for name in names],
        counts,
        x_axis=figures.categories(axis_title),
        y_title="Cards",
    )
    return Chart(
        title, subtitle, [(axis_title, TEXT), ("Cards", COUNT)], list(zip(names, counts, strict=True)), figure
    )


def _studied(data: DashboardData) -> QuerySet[Card]:
    return data.cards.filter(suspended=False, stability__isnull=False, deck__mode=Deck.Mode.GRADED)


def _too_few_cards(question: str, values: Sequence[float]) -> Chart | None:
    if len(values) >= _MIN_CARDS:
        return None
    missing = _MIN_CARDS - len(values)
    return Chart(
        question,
        f"This needs {counted(missing, 'more studied card')}. A review log brings none.",
        missing=missing,
    )


def stability(data: DashboardData) -> Chart:
    values = [each or 0 for each in _studied(data).values_list("stability", flat=True)]
    return _too_few_cards("How long will your cards last?", values) or histogram(
        f"A typical card will last {_describe_days(float(np.median(values)))}",
        "Stability is the time after a review in which recall falls to 90%.",
        "Stability",
        values,
        _STABILITY_EDGES,
    )


def difficulty(data: DashboardData) -> Chart:
    values = [each or 0 for each in _studied(data).values_list("difficulty", flat=True)]
    return _too_few_cards("How hard are your cards?", values) or histogram(
        f"{percent(float(np.mean(np.array(values) >= 8)), 0)} of your cards have a difficulty of 8 or more",
        "The higher it is, the less each review strengthens the card.",
        "Difficulty",
        values,
        {low: f"{low}–{low + 1}" for low in range(1, 10)},
    )


def recall_of_each_card(data: DashboardData) -> list[float]:
    """Return the present recall of the cards in study: those that are graded, answered and not suspended."""
    return list(_studied(data).values_list(recall_in_sql(data.user, data.now_ms), flat=True))


def recall(data: DashboardData) -> Chart:
    values = recall_of_each_card(data)
    edges = {low / 100: f"{low}–{high}%" for low, high in pairwise((0, *range(50, 101, 5)))}
    return _too_few_cards("How much could you recall now?", values) or histogram(
        f"Right now you would recall about {sum(values):,.0f} of your {len(values):,} cards in study",
        f"That is {percent(float(np.mean(values)), 0)}. "
        "Until a card is due, its chance stays above your desired retention, unless your model has changed.",
        "Chance of recall",
        values,
        edges | {0: "<50%"},
    )


def failing(data: DashboardData) -> Chart:
    if chart := calibration_placeholder(data, "Which cards fail more than they should?"):
        return chart
    cards, index = np.unique(data.history.card[data.scored_rows], return_inverse=True)
    lapses, expected = (
        np.bincount(index, ~data.history.recalled[data.scored_rows]),
        np.bincount(index, 1 - data.predicted[data.scored_rows]),
    )
    live = np.isin(cards, list(data.cards.values_list("source_id", flat=True)))
    order = np.argsort(expected - lapses, kind="stable")
    worst = order[(live & (lapses >= 2) & (lapses - expected >= 1))[order]][:_WORST_SHOWN]
    found = {
        card.source_id: card
        for card in data.cards.filter(id_in("source_id", cards[worst].tolist())).select_related("note")
    }
    if not found:
        if live.any():
            return Chart("No card fails much more than expected")
        return Chart("Which cards fail more than they should?", "A review log brings no cards to list.")
    shown = [(found[cards[position]], position) for position in worst]
    return Chart(
        f"{counted(len(shown), 'card')} that you forget most against expectation",
        "Rewriting one often helps more than repeating it.",
        [("Card", TEXT), ("Forgotten", COUNT), ("Expected", DECIMAL), ("Reviews", COUNT)],
        [
            (
                Truncator(card.live_note.sort_text).chars(80) or "A card without text",
                int(lapses[n]),
                expected[n],
                int((index == n).sum()),
            )
            for card, n in shown
        ],
        links=[f"{reverse('browse')}?q=cid:{card.pk}" for card, _ in shown],
    )

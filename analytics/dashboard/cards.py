"""Charts about the current state of the learner's cards.

The period filter applies only to the chart of failing cards.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from django.db.models import QuerySet
from django.utils.text import Truncator

from analytics.dashboard import figures
from analytics.dashboard.calibration import calibration_placeholder
from analytics.dashboard.chart import COUNT, DECIMAL, TEXT, Chart
from analytics.dashboard.data import DashboardData
from core.basics.days import DAY_S
from core.models import Card, Deck
from core.models.lookups import id_in
from core.text.plain import counted, duration, percent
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
# The API's rows keep the short labels above.
_STABILITY_LABELS = (
    *("Under a day", "1–3 days", "3–7 days", "1–3 weeks", "3–8 weeks"),
    *("2–6 months", "6–12 months", "1–3 years", "Over 3 years"),
)


def histogram(
    title: str,
    subtitle: str,
    column: str,
    values: Sequence[float],
    edges: dict[float, str],
    links: Sequence[str],
    labels: Sequence[str] = (),
) -> Chart:
    """Return a bar chart of the number of cards in each bin.

    `edges` maps each bin's lower edge to its name. The figure shows `labels` instead, if there are any.
    """
    index = np.maximum(np.searchsorted(list(edges), values, "right") - 1, 0)
    counts, names = np.bincount(index, minlength=len(edges)).tolist(), list(edges.values())
    figure = figures.counts_by_name(labels or names, counts, links)
    rows = list(zip(names, counts, strict=True))
    return Chart(title, subtitle, [(column, TEXT), ("Cards", COUNT)], rows, figure, links=links)


def links_to_bins(data: DashboardData, cards: str, prop: str, edges: Iterable[float]) -> list[str]:
    """Return, for each lower edge, a link to those of the `cards` whose `prop:` value lies in that bin."""
    return [
        data.browse_url(
            f"{cards} -is:suspended prop:{prop}>={low:.6f}" + (f" prop:{prop}<{high:.6f}" if high else "")
        )
        for low, high in pairwise([*edges, 0])
    ]


def _studied(data: DashboardData) -> QuerySet[Card]:
    return data.cards.filter(suspended=False, stability__isnull=False, deck__mode=Deck.Mode.GRADED)


def _too_few_cards(question: str, values: Sequence[float]) -> Chart | None:
    if len(values) >= _MIN_CARDS:
        return None
    missing = _MIN_CARDS - len(values)
    return Chart(
        question,
        f"This needs {counted(missing, 'more studied card')}.",
        missing=missing,
    )


def stability(data: DashboardData) -> Chart:
    values = [each or 0 for each in _studied(data).values_list("stability", flat=True)]
    return _too_few_cards("How long will your cards last?", values) or histogram(
        f"Your memory of a typical card lasts {duration(DAY_S * float(np.median(values)))}",
        "That is the time after a review until your chance of remembering the card is down to 90%.",
        "Stability",
        values,
        _STABILITY_EDGES,
        links_to_bins(data, "-is:reading", "s", _STABILITY_EDGES),
        _STABILITY_LABELS,
    )


def difficulty(data: DashboardData) -> Chart:
    values = [each or 0 for each in _studied(data).values_list("difficulty", flat=True)]
    return _too_few_cards("How hard are your cards?", values) or histogram(
        f"{percent(float(np.mean(np.array(values) >= 8)), 0)} of your cards have a difficulty of 8 or more",
        "Difficulty runs from 1 to 10. A harder card needs more reviews.",
        "Difficulty",
        values,
        {low: f"{low}–{low + 1}" for low in range(1, 10)},
        links_to_bins(data, "-is:reading", "d", [step / 9 for step in range(9)]),
    )


def recall(data: DashboardData) -> Chart:
    values = list(_studied(data).values_list(recall_in_sql(data.user, data.now_ms), flat=True))
    edges = {low / 100: f"{low}–{high}%" for low, high in pairwise((0, *range(50, 101, 5)))}
    return _too_few_cards("How much would you remember now?", values) or histogram(
        f"Right now you would remember about {sum(values):,.0f} of your {len(values):,} studied cards",
        f"That is {percent(float(np.mean(values)), 0)}. "
        "A card is due when your chance of remembering it falls to your target.",
        "Chance of recall",
        values,
        edges | {0: "<50%"},
        links_to_bins(data, "-is:reading", "r", edges),
    )


def failing(data: DashboardData) -> Chart:
    if chart := calibration_placeholder(data, question := "Which cards do you forget more than expected?"):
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
            return Chart("You forget no card much more often than expected")
        return Chart(question, "Your past answers came without their cards.")
    shown = [(found[cards[position]], position) for position in worst]
    return Chart(
        f"{counted(len(shown), 'card')} that you forget more often than expected",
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
        links=[data.browse_url(f"cid:{card.pk}") for card, _ in shown],
    )

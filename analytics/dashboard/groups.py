"""Charts of calibration within groups of reviews, which show where the model fits worst."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analytics.dashboard import figures
from analytics.dashboard.calibration import (
    BIN_COLUMNS,
    LUCK_SUBTITLE,
    bin_cells,
    bin_for_rows,
    calibration_placeholder,
    gap_for_rows,
    omitted_note,
)
from analytics.dashboard.chart import MIN_POINT_REVIEWS, TEXT, Chart
from analytics.dashboard.data import DashboardData
from analytics.evaluation.calibration import Bin
from core.models import Deck
from core.search.query import literal_term
from core.text.plain import counted
from scheduling.memory.history import Ints

_MAX_DECKS = 12
# About fifty groups are tested, so the confidence level is high to keep any of them from appearing
# significant by chance.
_CONFIDENCE = 0.999
_HOUR_MS = 3_600_000


class Grouping(NamedTuple):
    noun: str
    wording: str  # This format string describes one group within a sentence, such as "after {}".
    split: Callable[[DashboardData], dict[str, Ints]]
    note: Callable[[DashboardData], str] = lambda data: ""
    search: Callable[[str], str] | None = None  # This finds a group's cards, if the group is one of cards.


def _split_by_range(
    data: DashboardData, values: Ints, edges: Sequence[int], unit: str = ""
) -> dict[str, Ints]:
    names = [f"{low}" if high == low + 1 else f"{low}–{high - 1}" for low, high in pairwise(edges)] + [
        f"{edges[-1]}+"
    ]
    index = np.searchsorted(edges, values, "right") - 1
    return {
        f"{name}{unit.rstrip('s') if name == '1' else unit}": data.scored_rows[index == n]
        for n, name in enumerate(names)
    }


def _by_interval(data: DashboardData) -> dict[str, Ints]:
    return _split_by_range(
        data, data.history.elapsed_days[data.scored_rows], (1, 2, 4, 8, 22, 61, 181, 366, 731), " days"
    )


def _reach_of_history(data: DashboardData) -> str:
    gaps = data.history.elapsed_days[data.long_term_rows]
    usual = int(np.quantile(gaps, 0.99, method="inverted_cdf"))
    return (
        f"99% of these reviews came after a gap of at most {counted(usual, 'day')}, "
        f"and the longest gap is {counted(int(gaps.max()), 'day')}. Longer gaps are untested, "
        "so there a tuned schedule stays near the intervals that Anki would give you."
    )


def _by_difficulty(data: DashboardData) -> dict[str, Ints]:
    return _split_by_range(
        data, data.learner_replay.difficulty[data.scored_rows - 1].round().astype(np.int64), (1, 3, 5, 7, 9)
    )


def _by_lapses(data: DashboardData) -> dict[str, Ints]:
    history = data.history
    return _split_by_range(
        data,
        history.count_before((history.elapsed_days > 0) & ~history.recalled)[data.scored_rows],
        (0, 1, 2, 3, 5, 8),
    )


def _by_deck(data: DashboardData) -> dict[str, Ints]:
    names = dict(Deck.objects.owned_by(data.user).live().values_list("pk", "name"))
    decks = data.deck_ids[data.scored_rows]
    ids, counts = np.unique(decks[np.isin(decks, list(names))], return_counts=True)
    largest = sorted(ids[np.argsort(-counts, kind="stable")[:_MAX_DECKS]].tolist(), key=names.__getitem__)
    return {names[pk]: data.scored_rows[decks == pk] for pk in largest}


def _by_hour(data: DashboardData) -> dict[str, Ints]:
    at_ms, zone = data.history.at_ms[data.scored_rows], data.user.calendar.zone
    # Every time zone's offset is a multiple of 15 minutes, so each quarter of an hour is converted only once.
    quarters, quarter_index = np.unique(at_ms // (_HOUR_MS // 4), return_inverse=True)
    hours = np.array([datetime.fromtimestamp(900 * each, zone).hour for each in quarters.tolist()])[
        quarter_index
    ]
    return {
        f"{start:02}:00–{start + 3:02}:00": data.scored_rows[hours // 3 == start // 3]
        for start in range(0, 24, 3)
    }


def _by_position(data: DashboardData) -> dict[str, Ints]:
    answers, position = data.history.ordered(data.is_answer), np.zeros(len(data.history), np.int64)
    days = np.maximum.accumulate(data.history.day[answers])
    position[answers] = 1 + np.arange(len(days)) - np.searchsorted(days, days)
    return _split_by_range(data, position[data.scored_rows], (1, 11, 26, 51, 101, 201))


GROUPINGS = {
    "interval": Grouping("time since the last review", "after {}", _by_interval, _reach_of_history),
    "difficulty": Grouping("difficulty", "at difficulty {}", _by_difficulty),
    "lapses": Grouping("times forgotten", "for cards forgotten {} times", _by_lapses),
    "deck": Grouping("deck", "in {}", _by_deck, search=partial(literal_term, "deck")),
    "hour": Grouping("time of day", "at {}", _by_hour),
    "position": Grouping("place in the day’s study", "in answers {} of a day", _by_position),
}


class GroupError(NamedTuple):
    """The difference between predicted and actual recall in one group of reviews."""

    # This is the smallest absolute difference within the confidence interval. It is zero or negative if the
    # difference could be due to chance.
    min_error: float
    where: str
    bin: Bin

    def __str__(self) -> str:
        return f"{self.where}, we expected {self.bin.predicted:.1%} and you remembered {self.bin.actual:.1%}"


def _group_errors(data: DashboardData, grouping: Grouping, groups: dict[str, Ints]) -> list[GroupError]:
    """Return the error of each group that has enough reviews, worst first."""
    found = []
    for name, rows in groups.items():
        if len(rows) >= MIN_POINT_REVIEWS:
            _, low, high = gap_for_rows(data, rows, _CONFIDENCE)
            min_error = -1 if low is None or high is None else max(low, -high)
            found.append(GroupError(min_error, grouping.wording.format(name), bin_for_rows(data, rows)))
    return sorted(
        found,
        key=lambda each: (
            -max(each.min_error, 0),
            -abs(each.bin.actual - each.bin.predicted) * each.bin.n**0.5,
        ),
    )


def by_group(grouping: Grouping, data: DashboardData) -> Chart:
    question = f"Are the predictions right by {grouping.noun}?"
    if chart := calibration_placeholder(data, question):
        return chart
    groups = {name: rows for name, rows in grouping.split(data).items() if len(rows)}
    bins = {name: bin_for_rows(data, rows) for name, rows in groups.items()}
    if not (drawn := {name: each for name, each in bins.items() if each.n >= MIN_POINT_REVIEWS}):
        why = (
            f"No such group has {MIN_POINT_REVIEWS} reviews yet."
            if groups
            else "Your past answers came without their decks."
        )
        return Chart(question, why)
    worst = _group_errors(data, grouping, groups)[0]
    links = {name: data.browse_url(grouping.search(name)) for name in bins} if grouping.search else {}
    return Chart(
        str(worst)[0].upper() + str(worst)[1:]
        if worst.min_error > 0
        else f"By {grouping.noun}, no group is clearly off",
        f"Your reviews are grouped by {grouping.noun}. {LUCK_SUBTITLE}",
        [("Group", TEXT), *BIN_COLUMNS],
        [(name, *bin_cells(each)) for name, each in bins.items()],
        figures.by_group(
            list(drawn),
            [each.predicted for each in drawn.values()],
            list(drawn.values()),
            [links[name] for name in drawn if links],
        ),
        f"{grouping.note(data)} {omitted_note(len(bins) - len(drawn), 'group')}".strip(),
        list(links.values()),
    )


def worst_group(data: DashboardData) -> Chart:
    if chart := calibration_placeholder(data, "Where are the predictions furthest off?"):
        return chart
    found = [
        each
        for grouping in GROUPINGS.values()
        for each in _group_errors(data, grouping, grouping.split(data))[:1]
    ]
    found.sort(key=lambda each: (-max(each.min_error, 0), -abs(each.bin.actual - each.bin.predicted)))
    is_significant = found and found[0].min_error > 0
    return Chart(
        f"Predictions are furthest off {found[0].where}"
        if is_significant
        else "No kind of review is clearly off",
        "The table has the worst group from each of the charts on this page.",
        [("Group", TEXT), *BIN_COLUMNS[:2], ("Beyond chance", TEXT)],
        [
            (each.where, each.bin.predicted, each.bin.actual, "yes" if each.min_error > 0 else "no")
            for each in found
        ],
        note="“More than luck” means that good and bad days cannot explain the difference "
        "(at 99.9% confidence).",
    )

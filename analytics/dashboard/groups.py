"""Calibration within groups of reviews, to find where the model fits worst."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analytics.dashboard import drawing
from analytics.dashboard.calibration import BIN_COLUMNS, bin_at, bin_cells, gap_at, lacking, not_drawn
from analytics.dashboard.chart import MIN_FOR_POINT, TEXT, Chart
from analytics.dashboard.facts import Facts
from analytics.evaluation.calibration import Bin
from core.models import Deck
from scheduling.memory.history import Ints

_MOST_DECKS = 12
_CONFIDENCE = 0.999  # Some fifty groups are looked at, and one of them must not stand out by chance.
_CHANCE = "Bars are 95% intervals. A few may miss through bad days, or by chance among so many groups."
_HOUR_MS = 3_600_000


class Grouping(NamedTuple):
    noun: str
    wording: str  # Of one group, for a sentence.
    split: Callable[[Facts], dict[str, Ints]]


def _ranges(facts: Facts, values: Ints, edges: Sequence[int], unit: str = "") -> dict[str, Ints]:
    names = [f"{low}" if high == low + 1 else f"{low}–{high - 1}" for low, high in pairwise(edges)] + [
        f"{edges[-1]}+"
    ]
    index = np.searchsorted(edges, values, "right") - 1
    return {
        f"{name}{unit.rstrip('s') if name == '1' else unit}": facts.judged[index == n]
        for n, name in enumerate(names)
    }


def _by_interval(facts: Facts) -> dict[str, Ints]:
    return _ranges(facts, facts.history.elapsed_days[facts.judged], (1, 2, 4, 8, 22, 61, 181), " days")


def _by_difficulty(facts: Facts) -> dict[str, Ints]:
    return _ranges(
        facts, facts.own_replay.difficulty[facts.judged - 1].round().astype(np.int64), (1, 3, 5, 7, 9)
    )


def _by_lapses(facts: Facts) -> dict[str, Ints]:
    history = facts.history
    return _ranges(
        facts,
        history.count_before((history.elapsed_days > 0) & ~history.recalled)[facts.judged],
        (0, 1, 2, 3, 5, 8),
    )


def _by_deck(facts: Facts) -> dict[str, Ints]:
    names = dict(Deck.objects.owned_by(facts.user).live().values_list("pk", "name"))
    decks = facts.deck_ids[facts.judged]
    ids, counts = np.unique(decks[np.isin(decks, list(names))], return_counts=True)
    largest = sorted(ids[np.argsort(-counts, kind="stable")[:_MOST_DECKS]].tolist(), key=names.__getitem__)
    return {names[pk]: facts.judged[decks == pk] for pk in largest}


def _by_hour(facts: Facts) -> dict[str, Ints]:
    at_ms, zone = facts.history.at_ms[facts.judged], facts.user.calendar.zone
    quarters, place = np.unique(at_ms // (_HOUR_MS // 4), return_inverse=True)  # No zone is finer.
    hours = np.array([datetime.fromtimestamp(900 * each, zone).hour for each in quarters.tolist()])[place]
    return {
        f"{start:02}:00–{start + 3:02}:00": facts.judged[hours // 3 == start // 3]
        for start in range(0, 24, 3)
    }


def _by_position(facts: Facts) -> dict[str, Ints]:
    answers, position = facts.history.ordered(facts.is_answer), np.zeros(len(facts.history), np.int64)
    days = np.maximum.accumulate(facts.history.day[answers])
    position[answers] = 1 + np.arange(len(days)) - np.searchsorted(days, days)
    return _ranges(facts, position[facts.judged], (1, 11, 26, 51, 101, 201))


GROUPINGS = {
    "interval": Grouping("time since the last review", "after {}", _by_interval),
    "difficulty": Grouping("difficulty, from 1 to 10", "at difficulty {}", _by_difficulty),
    "lapses": Grouping("earlier lapses", "at a lapse count of {}", _by_lapses),
    "deck": Grouping("deck", "in {}", _by_deck),
    "hour": Grouping("time of day", "at {}", _by_hour),
    "position": Grouping("place in the day’s study", "in the day’s answers {}", _by_position),
}


class Misfit(NamedTuple):
    sure_gap: float  # The least that it is off by, beyond doubt.
    where: str
    bin: Bin

    def __str__(self) -> str:
        return f"{self.where}, we say {self.bin.predicted:.1%} and you recall {self.bin.actual:.1%}"


def _misfits(facts: Facts, grouping: Grouping, groups: dict[str, Ints]) -> list[Misfit]:
    """Worst first. Those that could be chance have a `sure_gap` of zero or less."""
    found = []
    for name, rows in groups.items():
        if len(rows) >= MIN_FOR_POINT:
            _, low, high = gap_at(facts, rows, _CONFIDENCE)
            sure_gap = -1 if low is None or high is None else max(low, -high)
            found.append(Misfit(sure_gap, grouping.wording.format(name), bin_at(facts, rows)))
    return sorted(
        found,
        key=lambda each: (
            -max(each.sure_gap, 0),
            -abs(each.bin.actual - each.bin.predicted) * each.bin.n**0.5,
        ),
    )


def by_group(grouping: Grouping, facts: Facts) -> Chart:
    if chart := lacking(facts, f"Does it hold by {grouping.noun}?"):
        return chart
    groups = {name: rows for name, rows in grouping.split(facts).items() if len(rows)}
    bins = {name: bin_at(facts, rows) for name, rows in groups.items()}
    if not (drawn := {name: each for name, each in bins.items() if each.n >= MIN_FOR_POINT}):
        why = f"No such group has {MIN_FOR_POINT} reviews yet." if groups else "A review log brings no decks."
        return Chart(f"Does it hold by {grouping.noun}?", why)
    worst = _misfits(facts, grouping, groups)[0]
    return Chart(
        str(worst)[0].upper() + str(worst)[1:]
        if worst.sure_gap > 0
        else f"By {grouping.noun}, no miss is beyond chance",
        f"By {grouping.noun}, with 95% intervals." if worst.sure_gap > 0 else _CHANCE,
        [("Group", TEXT), *BIN_COLUMNS],
        [(name, *bin_cells(each)) for name, each in bins.items()],
        drawing.by_group(list(drawn), [each.predicted for each in drawn.values()], list(drawn.values())),
        not_drawn(len(bins) - len(drawn), "group"),
    )


def worst_group(facts: Facts) -> Chart:
    if chart := lacking(facts, "Where does the model fit worst?"):
        return chart
    found = [
        each
        for grouping in GROUPINGS.values()
        for each in _misfits(facts, grouping, grouping.split(facts))[:1]
    ]
    found.sort(key=lambda each: (-max(each.sure_gap, 0), -abs(each.bin.actual - each.bin.predicted)))
    is_clear = found and found[0].sure_gap > 0
    return Chart(
        f"It fits worst {found[0].where}" if is_clear else "No kind of review is clearly off",
        "The surest miss of each chart below. A small group can miss by more and prove less.",
        [("Group", TEXT), *BIN_COLUMNS[:2], ("Beyond chance", TEXT)],
        [
            (each.where, each.bin.predicted, each.bin.actual, "yes" if each.sure_gap > 0 else "no")
            for each in found
        ],
        note="Beyond chance means outside a 99.9% interval that allows for good and bad days.",
    )

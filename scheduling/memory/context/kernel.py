"""Runs the context models through a whole history. Only jobs import this, since numba is slow to load."""

from bisect import bisect
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

from core.domain.days import DAY_MS
from scheduling.memory.context import formulas, layer, priors, records, tally
from scheduling.memory.context.formulas import Moment
from scheduling.memory.context.records import CLUSTER_SIZES, CardContext
from scheduling.memory.curves import log_odds
from scheduling.memory.history import UNKNOWN, Floats, History, Ints
from scheduling.memory.maths import sigmoid
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs7 import Fsrs7

for _module in (tally, layer, formulas):
    for _function in vars(_module).values():
        if getattr(_function, "__module__", None) == _module.__name__ and not isinstance(_function, type):
            register_jitable(_function)


@dataclass(frozen=True)
class Table:
    """Records with their ids, and which of them each row of the history has."""

    ids: Ints
    records: Any
    of_row: Ints


@dataclass(frozen=True)
class Run:
    context: Floats  # Predicted recall for each target, and NaN elsewhere.
    live: Floats
    features: Floats  # If they were asked for.
    learner: Any
    cards: Table
    notes: Table
    clusters: list[Table]


def fsrs_log_odds(history: History, fsrs6: Fsrs6, fsrs7: Fsrs7) -> tuple[Floats, Floats]:
    """Both by the clock: FSRS-6's curve is carried over from the whole days at which it predicts."""
    growth = (fsrs6.predict(history) ** (-1 / fsrs6.decay) - 1) / np.maximum(history.elapsed_days, 1)
    return log_odds((1 + growth * history.exact_days) ** -fsrs6.decay), log_odds(fsrs7.predict(history))


def run(
    history: History,
    odds: tuple[Floats, Floats],
    prior: priors.Prior = priors.SHIPPED,
    *,
    keep_features: bool = False,
) -> Run:
    cards = _table(history.card, records.CARD)
    notes = _notes(history, cards)
    clusters = [_table(founders[cards.of_row], records.CLUSTER) for founders in _founders(history, cards).T]
    for place, cluster in enumerate(clusters):
        cards.records["clusters"][cards.of_row, place] = cluster.ids[cluster.of_row]
        cluster.records["members"] = np.unique(cards.records["clusters"][:, place], return_counts=True)[1]
    learner, features = records.new_learner(prior), np.zeros((len(history) * keep_features, len(priors.LIVE)))
    tables = (cards, notes, *clusters)
    context, live = _run(
        history.in_time_order,
        (
            history.at_ms / DAY_MS,
            history.is_first,
            history.elapsed_days,
            *odds,
            history.rating,
            history.duration_ms,
        ),
        learner,
        tuple(table.records for table in tables),
        tuple(table.of_row for table in tables),
        features,
    )
    return Run(sigmoid(context), sigmoid(live), features, learner, cards, notes, clusters)


def _table(ids: Ints, record: np.dtype[Any]) -> Table:
    distinct, of_row = np.unique(ids, return_inverse=True)
    return Table(distinct, np.zeros(len(distinct), record), of_row)


def _notes(history: History, cards: Table) -> Table:
    """A card whose note is not known is a note to itself. Those records come last, and have no id."""
    known = _table(history.note, records.NOTE)
    of_row = np.where(history.note == UNKNOWN, len(known.ids) + cards.of_row, known.of_row)
    return Table(known.ids, np.zeros(of_row.max(initial=-1) + 1, records.NOTE), of_row)


def _founders(history: History, cards: Table) -> Ints:
    """For each card and size of circle, the id of the card that began its circle."""
    founders: dict[int, list[int]] = {}
    members: list[dict[int, int]] = [{} for _ in CLUSTER_SIZES]
    met: list[int] = []
    for card in dict.fromkeys(history.card[history.ordered(history.is_first)].tolist()):
        place = bisect(met, card)
        neighbour = records.nearest(
            card, met[place - 1] if place else None, met[place] if met[place : place + 1] else None
        )
        met.insert(place, card)
        founders[card] = [card] * len(CLUSTER_SIZES) if neighbour is None else list(founders[neighbour])
        for level, size in enumerate(CLUSTER_SIZES):
            if members[level].get(founders[card][level], 0) >= size:
                founders[card][level] = card
            members[level][founders[card][level]] = members[level].get(founders[card][level], 0) + 1
    return np.array([founders[card] for card in cards.ids.tolist()], np.int64).reshape(-1, len(CLUSTER_SIZES))


@njit(cache=True, nogil=True)
def _run(
    order: Ints, columns: Any, learner: Any, tables: Any, places: Any, kept: Floats
) -> tuple[Floats, Floats]:
    now, is_first, waited_days, fsrs6, fsrs7, rating, duration_ms = columns
    (cards, notes, near, wide), (card_of, note_of, near_of, wide_of) = tables, places
    context, live = np.full(len(order), np.nan), np.full(len(order), np.nan)
    for row in order:
        here = CardContext(
            learner, cards[card_of[row]], notes[note_of[row]], near[near_of[row]], wide[wide_of[row]]
        )
        moment = Moment(now[row], is_first[row], waited_days[row], fsrs6[row], fsrs7[row])
        if waited_days[row]:
            features, correction = formulas.live_features(here, moment), here.card["correction"]
            context[row] = correction[0] + correction[1] * fsrs6[row] + correction[2] * fsrs7[row]
            live[row] = formulas.live_log_odds(here, moment, features)
            formulas.learn(here, moment, features, rating[row])
            if len(kept):
                kept[row] = features
        formulas.absorb(here, moment, rating[row], duration_ms[row])
    return context, live

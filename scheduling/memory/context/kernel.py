"""Runs the context models over a whole history, compiled with numba.

Only background jobs import this module, because numba is slow to load.
"""

from bisect import bisect
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numba import njit
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

from core.basics.days import DAY_MS
from scheduling.memory.compile_notice import announce_compiling
from scheduling.memory.context import formulas, priors, records, regression, running_average
from scheduling.memory.context.formulas import ReviewMoment
from scheduling.memory.context.records import CLUSTER_SIZES, CardContext, ContextInputs
from scheduling.memory.curves import CORRECTION_SIZE, Correction
from scheduling.memory.history import UNKNOWN, Floats, History, Ints
from scheduling.memory.maths import sigmoid

announce_compiling()  # The simulator imports this module too.
for _module in (running_average, regression, formulas):
    for _function in vars(_module).values():
        is_own = getattr(_function, "__module__", None) == _module.__name__ and not isinstance(
            _function, type
        )
        if is_own and _function is not regression.add_outer_product:
            register_jitable(_function)


@overload(regression.add_outer_product)
def _add_outer_product(matrix, column, row):  # type: ignore[no-untyped-def]
    def add(matrix, column, row):  # type: ignore[no-untyped-def]
        for i in range(len(column)):
            for j in range(len(row)):
                matrix[i, j] += column[i] * row[j]

    return add


@dataclass(frozen=True)
class RecordTable:
    """Records of one kind, with their ids. `index_by_row` gives the record of each row of the history."""

    ids: Ints
    records: Any
    index_by_row: NDArray[np.int32]


@dataclass(frozen=True)
class RunResult:
    """The predictions of both context models for the chosen rows, and the records after the last of them."""

    correction: Correction  # For each row, this is the correction that the card had before the answer.
    # This is the prediction of `context-live` for each answer given at least one study day after the card's
    # previous answer, and NaN for the other rows.
    live: Floats
    features: Floats  # This is empty unless `keep_features` was set.
    learner: Any
    cards: RecordTable
    notes: RecordTable
    clusters: list[RecordTable]


def run(
    history: History,
    rows: Ints,
    inputs: ContextInputs,
    prior: priors.Prior,
    *,
    keep_features: bool,
    with_live: bool,
) -> RunResult:
    """Take in the answers in order of time, up to the last of `rows`, and keep the predictions for `rows`.

    Without `with_live`, the `context-live` model neither predicts nor learns, which is faster.
    """
    cards = _table(history.card, records.CARD)
    notes = _notes(history, cards)
    cards.records["clusters"], clusters = _cluster_ids(history, cards), []
    for cluster_ids in cards.records["clusters"].T:
        by_card = _table(cluster_ids, records.CLUSTER)
        by_card.records["members"] = np.bincount(by_card.index_by_row)
        clusters.append(replace(by_card, index_by_row=by_card.index_by_row[cards.index_by_row]))
    learner, features = records.new_learner(prior), np.zeros((len(rows) * keep_features, len(priors.LIVE)))
    tables = (cards, notes, *clusters)
    corrections, live = _run(
        history.in_time_order[: history.count_through(rows)],
        history.places_in(rows),
        (history.at_ms, history.is_first, history.elapsed_days, *inputs, history.rating, history.duration_ms),
        learner,
        tuple(table.records for table in tables),
        tuple(table.index_by_row for table in tables),
        features,
        with_live,
    )
    return RunResult(
        Correction.of(list(corrections.T)), sigmoid(live), features, learner, cards, notes, clusters
    )


def _table(ids: Ints, record: np.dtype[Any]) -> RecordTable:
    distinct = np.unique(ids)
    return RecordTable(
        distinct, np.zeros(len(distinct), record), np.searchsorted(distinct, ids).astype(np.int32)
    )


def _notes(history: History, cards: RecordTable) -> RecordTable:
    """Return the table of notes.

    A card with an unknown note gets a note record of its own. Those records come last and have no id.
    """
    known = _table(history.note, records.NOTE)
    index_by_row = np.where(
        history.note == UNKNOWN, len(known.ids) + cards.index_by_row, known.index_by_row
    ).astype(np.int32)
    return RecordTable(known.ids, np.zeros(index_by_row.max(initial=-1) + 1, records.NOTE), index_by_row)


def _cluster_ids(history: History, cards: RecordTable) -> Ints:
    """Return the cluster ids, with a row for each card and a column for each cluster size.

    Cards are taken in the order of their first answers. Each card joins the cluster of the earlier card with
    the nearest id, or starts a new cluster if that one is full. A cluster's id is its first card's id.
    """
    cluster_ids: dict[int, list[int]] = {}
    members: list[dict[int, int]] = [{} for _ in CLUSTER_SIZES]
    seen_cards: list[int] = []
    for card in dict.fromkeys(history.card[history.ordered(history.is_first)].tolist()):
        index = bisect(seen_cards, card)
        neighbour = records.nearest(
            card,
            seen_cards[index - 1] if index else None,
            seen_cards[index] if seen_cards[index : index + 1] else None,
        )
        seen_cards.insert(index, card)
        cluster_ids[card] = [card] * len(CLUSTER_SIZES) if neighbour is None else list(cluster_ids[neighbour])
        for level, size in enumerate(CLUSTER_SIZES):
            if members[level].get(cluster_ids[card][level], 0) >= size:
                cluster_ids[card][level] = card
            members[level][cluster_ids[card][level]] = members[level].get(cluster_ids[card][level], 0) + 1
    return np.array([cluster_ids[card] for card in cards.ids.tolist()], np.int64).reshape(
        -1, len(CLUSTER_SIZES)
    )


@njit(cache=True, nogil=True)
def _run(
    order: Ints,
    places: Any,
    columns: Any,
    learner: Any,
    tables: Any,
    indices: Any,
    kept_features: Floats,
    with_live: bool,
) -> tuple[Floats, Floats]:
    at_ms, is_first, waited_days, is_repeat, odds, odds_after, difficulty, rating, duration_ms = columns
    (cards, notes, near, wide), (card_of, note_of, near_of, wide_of) = tables, indices
    count = np.count_nonzero(places >= 0)
    corrections, live = np.zeros((count, CORRECTION_SIZE)), np.full(count, np.nan)
    for row in order:
        card_context = CardContext(
            learner, cards[card_of[row]], notes[note_of[row]], near[near_of[row]], wide[wide_of[row]]
        )
        moment = ReviewMoment(
            at_ms[row] / DAY_MS,
            is_first[row],
            is_repeat[row],
            waited_days[row],
            odds[row],
            odds_after[row],
            difficulty[row],
        )
        if waited_days[row]:
            features = formulas.live_features(card_context, moment)
            place = places[row]
            if place >= 0:
                corrections[place] = card_context.card["correction"]
                if with_live:
                    live[place] = formulas.live_log_odds(card_context, moment, features)
                if len(kept_features):
                    kept_features[place] = features
            if with_live:
                formulas.learn(card_context, moment, features, rating[row])
            else:
                formulas.learn_for_scheduling(card_context, moment, features, rating[row])
        formulas.record_answer(card_context, moment, rating[row], duration_ms[row])
    return corrections, live

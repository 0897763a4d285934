"""Measures a fitted scheduler against the rules in docs/models.md, for the tests and for the report."""

from dataclasses import fields, replace

import numpy as np

from core.basics.days import DAY_MS
from core.vocabulary import Phase
from scheduling.memory.curves import LONGEST_DAYS, Correction
from scheduling.memory.evidence import stages_before
from scheduling.memory.history import History
from scheduling.memory.maths import take_rows
from scheduling.memory.paths import USUAL_PATHS, Walker
from scheduling.memory.replay import run_context, states_around
from scheduling.memory.scheduler import Scheduler


def share_of_bound(walker, peer, history, retention=0.9):
    """Return the largest ratio of an interval on the usual paths to twice the peer's plus a week.

    Intervals that the history supports are left out.
    """
    stages, theirs, shares = stages_before(history), Walker(Scheduler(peer)), [0.0]
    for path in USUAL_PATHS.values():
        for state, other in zip(
            walker.states(path, retention), theirs.intervals(path, retention), strict=True
        ):
            days = walker.interval(state, retention)
            is_alike = (stages == state.evidence.stage) & (history.elapsed_days >= days / 2)
            if is_alike.sum() < 30 or history.recalled[is_alike].mean() < retention:
                shares.append(days / (2 * other + 7))
    return max(shares)


def last_states(scheduler, history):
    """Return each card's id and its memory state after the history."""
    (_, after), rows = states_around(scheduler, history), np.flatnonzero(np.roll(history.is_first, -1))
    correction = Correction.of(run_context(scheduler, history).cards.records["correction"].T)
    return history.card[rows], scheduler.corrected(take_rows(after, rows), correction)


def share_due_at(retention, scheduler, states):
    """Return the share of cards whose recall on the due day is within 2 points of `retention`."""
    days = scheduler.days_until(states, retention)
    whole = (days >= 1) & (days < 0.99 * LONGEST_DAYS)
    return (
        float(np.mean(abs(scheduler.recall(states, days) - retention)[whole] <= 0.02)) if whole.any() else 1.0
    )


def effect_of_other_cards(scheduler, history, cards=5):
    """Return the largest factor by which ten lapses of a card's neighbours change its interval for Good."""
    ids, factors = np.unique(history.card), []
    for index in np.linspace(5, len(ids) - 6, cards).astype(int):
        neighbours = [(card, 1) for card in np.delete(ids[index - 5 : index + 6], 5)]
        intervals = []
        for answers in ([], neighbours):
            _, states = last_states(scheduler, _with_answers(history, [*answers, (ids[index], 3)]))
            intervals.append(max(1, scheduler.days_until(take_rows(states, index), 0.9)))
        factors.append(max(intervals) / min(intervals))
    return max(factors)


def _with_answers(history, answers):
    """Add these pairs of card and rating two days after the history's end. The last keeps the same time."""
    cards, ratings = np.array(answers).T
    at_ms = history.at_ms.max() + 2 * DAY_MS - 10_000 * np.arange(len(cards))[::-1]
    added = replace(
        history.select(np.searchsorted(history.card, cards)),
        at_ms=at_ms,
        clock_ms=at_ms,
        day=np.full(len(cards), history.day.max() + 2),
        rating=ratings,
        phase=np.full(len(cards), Phase.REVIEW),
        duration_ms=np.zeros(len(cards), int),
    )
    both = History(
        *(np.concatenate([getattr(history, f.name), getattr(added, f.name)]) for f in fields(History))
    )
    return both.select(np.lexsort((both.at_ms, both.card)))

"""Adds up a learner's answers for each study day. Today and the dashboard's overview read these sums."""

from typing import Any, NamedTuple

import numpy as np

from analytics.dashboard.data import DashboardData
from analytics.dashboard.periods import distinct_days
from core.vocabulary import Phase
from scheduling.memory.history import Floats, Ints, Mask


class DaySums(NamedTuple):
    """Each array has one entry for each day that has answers, in order."""

    day: Ints
    answers: Floats
    # The answer times are split between learning new cards and everything else. The two counts leave out
    # answers whose time is unknown.
    learning_ms: Floats
    timed_new_cards: Floats
    review_ms: Floats
    timed_reviews: Floats
    # These are the answers that count towards true retention.
    reviews: Floats
    passed: Floats
    with_target: Floats  # Imported reviews do not say for which desired retention they were scheduled.
    target_sum: Floats
    long_term: Floats  # This counts the answers given at least a day after the card's previous one.
    # These are the long-term answers that have a prediction.
    scored: Floats
    recalled: Floats
    predicted_sum: Floats
    variance_sum: Floats
    seen: Floats  # The weights in use may have been fitted on these.

    def select(self, days: Mask) -> "DaySums":
        columns: Any = (column[days] for column in self)
        return DaySums(*columns)

    def plus(self, other: "DaySums") -> "DaySums":
        days, index = np.unique(np.append(self.day, other.day), return_inverse=True)
        pairs = zip(self[1:], other[1:], strict=True)
        columns: Any = (np.bincount(index, np.append(*pair), len(days)).astype(float) for pair in pairs)
        return DaySums(days, *columns)


def sum_days(data: DashboardData) -> DaySums:
    """Add up the answers that the filters of `data` select."""
    history, selected = data.history, data.is_selected
    days, index = distinct_days(history.day[selected])

    def total(rows: Mask, values: Any = 1.0) -> Floats:
        return np.bincount(index, np.where(rows, values, 0)[selected], len(days)).astype(float)

    is_learning, is_timed = history.phase <= Phase.LEARNING, history.duration_ms > 0
    has_target = data.is_review & ~np.isnan(data.scheduled_retention)
    is_long_term = history.elapsed_days > 0
    is_scored = is_long_term & ~np.isnan(data.predicted)
    return DaySums(
        day=days,
        answers=total(selected),
        learning_ms=total(is_learning, history.duration_ms),
        timed_new_cards=total(is_timed & (history.phase == Phase.NEW)),
        review_ms=total(~is_learning, history.duration_ms),
        timed_reviews=total(is_timed & (history.phase == Phase.REVIEW)),
        reviews=total(data.is_review),
        passed=total(data.is_review & history.recalled),
        with_target=total(has_target),
        target_sum=total(has_target, data.scheduled_retention),
        long_term=total(is_long_term),
        scored=total(is_scored),
        recalled=total(is_scored & history.recalled),
        predicted_sum=total(is_scored, data.predicted),
        variance_sum=total(is_scored, data.predicted * (1 - data.predicted)),
        seen=total(is_scored & data.predictions.is_seen),
    )

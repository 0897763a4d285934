"""The features, and what one answer does to the records from which they come.

A *surprise* is an outcome less its predicted chance. Averaged with the weight p · (1 − p), surprises say
by how much FSRS's log odds have been too low.
"""

from math import exp, log, log1p
from typing import Any, NamedTuple

import numpy as np

from scheduling.memory.context import layer
from scheduling.memory.context.priors import OF_THE_CURVE
from scheduling.memory.context.records import CardContext
from scheduling.memory.context.tally import Span, add, mean, total
from scheduling.memory.history import Floats

USUAL_LOG_ODDS = 2.3  # About 90%.
MAX_SHIFT, MAX_STRETCH = 1.0, 0.5  # How far `context` may move and stretch FSRS's log odds.

_PACE, _HABIT = Span(1.0, 0.99), Span(1.0, 0.8)
_NOTE, _FAILURES, _CIRCLE, _LATELY = Span(1.0), Span(2.0, 0.9), Span(2.0, 0.99), Span(1.0, days=7.0)
# Runs are sums, not averages: they have no weight but their doubt, which brings them to one scale.
_RUNS = (Span(0.4, 0.5, 1 / 12), Span(0.55, 0.8, 1 / 12), Span(1.1, 0.95, 1 / 4))
_SITTING, _WEEK, _HOURS = Span(1.0, days=1 / 24), Span(2.0, days=5.0), Span(4.0, 0.998)
# A shorter gap between two answers would betray how long the second one took, and so its outcome.
_SHORTEST_GAP_DAYS = 1 / 144


class Moment(NamedTuple):
    """When a card is shown, and what FSRS-6 and 7 expect of it then, as log odds."""

    now: float  # In days, with fractions.
    is_first: bool
    waited_days: int
    fsrs6: float
    fsrs7: float


def live_features(context: CardContext, moment: Moment) -> Floats:
    """In the order of `priors.LIVE`. They begin with those of `context`."""
    learner, now = context.learner, moment.now
    own_gap, note_gap = (
        now - context.card["answered"],
        max(now - context.note["answered"], _SHORTEST_GAP_DAYS),
    )
    sibling_seen = 1.0 * (context.note["answered"] > context.card["answered"])
    curve = [1.0, _base(moment) - USUAL_LOG_ODDS, (moment.fsrs7 - moment.fsrs6) / 2]
    at_present = [
        mean(learner["runs"][0], _RUNS[0], now),
        mean(learner["runs"][1], _RUNS[1], now),
        mean(learner["runs"][2], _RUNS[2], now),
        mean(learner["sitting"], _SITTING, now),
        mean(learner["week"], _WEEK, now),
        mean(learner["hours"][_part_of_day(now)], _HOURS, now),
        sibling_seen,
        sibling_seen * max(0.0, log((max(own_gap, 0.0) + 0.1) / (note_gap + 0.1))) / 3,
        mean(context.near["surprise"], _CIRCLE, now),
        mean(context.wide["surprise"], _CIRCLE, now),
        mean(context.near["lately"], _LATELY, now),
        mean(context.wide["lately"], _LATELY, now),
    ]
    return np.concatenate((np.array(curve), context.card["features"], np.array(at_present)))


def live_log_odds(context: CardContext, moment: Moment, features: Floats) -> float:
    return layer.log_odds(context.learner["live"], _base(moment), features)


def learn(context: CardContext, moment: Moment, features: Floats, rating: int) -> None:
    """From an answer a day or more after the card's last."""
    weights = context.learner["context"]
    layer.learn(weights, _base(moment), features[: weights.shape[1]], rating > 1)
    layer.learn(context.learner["live"], _base(moment), features, rating > 1)


def absorb(context: CardContext, moment: Moment, rating: int, duration_ms: int) -> None:
    """Take an answer into the records, and fix the card's curve until its next."""
    card, now = context.card, moment.now
    if moment.is_first:
        card["slowness"][:] = card["hard"][:] = card["easy"][:] = 0
    else:
        _count_surprise(context, moment, rating > 1)
    if moment.is_first or moment.waited_days:
        card["lapsed"], card["waited_days"] = rating == 1, moment.waited_days
    card["answered"] = context.note["answered"] = now
    slowness = _slowness(context, moment, rating > 1, duration_ms)
    add(card["slowness"], _HABIT, now, slowness, 1)
    add(card["hard"], _HABIT, now, rating == 2, 1)
    add(card["easy"], _HABIT, now, rating == 4, 1)
    add(context.note["failures"], _FAILURES, now, rating == 1, 1)

    features = [  # In the order of `priors.CONTEXT`.
        slowness * (rating > 1),
        mean(card["slowness"], _HABIT, now),
        2 * mean(card["hard"], _HABIT, now),
        2 * mean(card["easy"], _HABIT, now),
        1.0 * (rating == 1),
        card["lapsed"],
        (log1p(card["waited_days"]) - 1) / 2,
        1.0 * (card["waited_days"] == 0),
        mean(context.note["surprise"], _NOTE, now),
        2 * mean(context.note["failures"], _FAILURES, now),
        mean(context.near["surprise"], _CIRCLE, now),
        mean(context.wide["surprise"], _CIRCLE, now),
    ]
    card["features"][:] = np.array(features)
    _set_tilt(card["correction"], context.learner["context"][0], card["features"])


def shortfall(learner: Any, now: float) -> tuple[float, float]:
    """How many more cards were forgotten in about the last hour than was expected, and its variance."""
    surprise, variance = total(learner["sitting"], _SITTING, now)
    return -surprise, variance


def _set_tilt(correction: Floats, coefficients: Floats, features: Floats) -> None:
    """The log odds will be tilt · (1, six, seven). Neither slope is negative, so the curve only falls."""
    shift = min(max(coefficients[0] + coefficients[OF_THE_CURVE:] @ features, -MAX_SHIFT), MAX_SHIFT)
    slope = 1 + min(max(coefficients[1], -MAX_STRETCH), MAX_STRETCH)
    lean = min(max(coefficients[2], -slope), slope)
    correction[0], correction[1], correction[2] = (
        shift + (1 - slope) * USUAL_LOG_ODDS,
        (slope - lean) / 2,
        (slope + lean) / 2,
    )


def _count_surprise(context: CardContext, moment: Moment, recalled: bool) -> None:
    learner, now, expected = context.learner, moment.now, 1 / (1 + exp(-_base(moment)))
    surprise, weight = recalled - expected, expected * (1 - expected)
    for index in range(len(_RUNS)):
        add(learner["runs"][index], _RUNS[index], now, surprise, 0)
    for cluster in (context.near, context.wide):
        add(cluster["lately"], _LATELY, now, surprise, weight)
    if not moment.waited_days:
        return
    add(learner["sitting"], _SITTING, now, surprise, weight)
    add(learner["week"], _WEEK, now, surprise, weight)
    add(learner["hours"][_part_of_day(now)], _HOURS, now, surprise, weight)
    add(context.note["surprise"], _NOTE, now, surprise, weight)
    for cluster in (context.near, context.wide):
        add(cluster["surprise"], _CIRCLE, now, surprise, weight)


def _slowness(context: CardContext, moment: Moment, recalled: bool, duration_ms: int) -> float:
    """The log of the answer's time over the learner's usual for such answers; 0 if it is not known."""
    if duration_ms <= 0:
        return 0.0
    kind = 0 if moment.is_first else 2 if moment.waited_days else 1
    pace, log_time = (
        context.learner["paces"][2 * kind + recalled],
        log(min(max(duration_ms, 500), 60_000) / 8000),
    )
    usual = mean(pace, _PACE, moment.now)
    add(pace, _PACE, moment.now, log_time, 1)
    return log_time - usual


def _base(moment: Moment) -> float:
    """FSRS-6 has no curve within a day."""
    return (moment.fsrs6 + moment.fsrs7) / 2 if moment.waited_days else moment.fsrs7


def _part_of_day(now: float) -> int:
    return int(now % 1 * 8)

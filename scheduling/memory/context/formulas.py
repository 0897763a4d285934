"""Computes the features of the context models, and updates the stored records after an answer.

A residual is the outcome of a review (1 or 0) minus the recall probability p that the bases predicted. The
sum of some residuals, divided by the sum of their p · (1 − p), estimates how much too low the log odds were.
"""

from math import exp, log, log1p
from typing import Any, NamedTuple

import numpy as np

from scheduling.memory.bases import EQUAL_MIX, SAME_DAY_MIX
from scheduling.memory.context import regression
from scheduling.memory.context.priors import CURVE_FEATURE_COUNT, RELATED_FEATURE_COUNT
from scheduling.memory.context.records import CardContext
from scheduling.memory.context.running_average import Decay, add, mean, total
from scheduling.memory.curves import KEPT_RECALL
from scheduling.memory.history import Floats

USUAL_LOG_ODDS = 2.3  # These log odds correspond to about 90% recall.
# The `context` model may shift the bases' log odds by at most MAX_SHIFT, and may scale them by a factor that
# differs from 1 by at most MAX_STRETCH.
MAX_SHIFT, MAX_STRETCH = 1.0, 0.5
# Siblings and neighbours may change the speed of a card's forgetting by at most this factor, in either
# direction. A shift of the log odds would change the interval without bound where the curve is flat.
MAX_SPEED_RATIO = 1.18
_LOG_ODDS_PER_LOG_TIME = 0.5  # This is the usual steepness of a curve near 90%.
# Corrections use the mean of the coefficients over about this many reviews, so that one bad session changes
# other cards little.
_SMOOTHING_REVIEWS = 200
_KEPT_LOG_ODDS = log(KEPT_RECALL / (1 - KEPT_RECALL))

_ANSWER_TIME, _CARD_ANSWERS = Decay(1.0, 0.99), Decay(1.0, 0.8)
_NOTE, _FAILURES = Decay(1.0), Decay(2.0, 0.9)
_CLUSTER, _CLUSTER_RECENT = Decay(2.0, 0.99), Decay(1.0, days=7.0)
# Recent residuals are added with a weight of 0. Their "mean" is therefore their sum divided by the constant
# `prior_weight`, which brings the three sums to a similar scale.
_RECENT_ANSWERS = (Decay(0.4, 0.5, 1 / 12), Decay(0.55, 0.8, 1 / 12), Decay(1.1, 0.95, 1 / 4))
_LAST_HOUR, _LAST_WEEK, _TIME_OF_DAY = Decay(1.0, days=1 / 24), Decay(2.0, days=5.0), Decay(4.0, 0.998)
# The time since a sibling's answer is raised to at least 10 minutes. A shorter gap would reveal how long the
# current answer took, and so leak its outcome into the prediction.
_SHORTEST_GAP_DAYS = 1 / 144


class ReviewMoment(NamedTuple):
    """The time at which a card is shown, and the log odds of recall that each base gives it then."""

    now: float  # The time is in fractional days since the Unix epoch.
    is_first: bool
    is_repeat: bool  # See `Scheduler.is_repeat`.
    waited_days: int
    odds: Any
    # The rest describe the answered card: the log odds after a `longer_gap`, and its difficulty.
    odds_after: Any = ()
    difficulty: float = 0.0


def live_features(context: CardContext, moment: ReviewMoment) -> Floats:
    """Return the features in the order of `priors.LIVE`, which starts with those of `priors.CONTEXT`."""
    learner, now = context.learner, moment.now
    card_gap, note_gap = (
        now - context.card["answered"],
        max(now - context.note["answered"], _SHORTEST_GAP_DAYS),
    )
    sibling_seen = 1.0 * (context.note["answered"] > context.card["answered"])
    base = _base_log_odds(moment)
    curve_features = [1.0, base - USUAL_LOG_ODDS] + [each - base for each in moment.odds]
    review_time_features = [
        mean(learner["recent_answers"][0], _RECENT_ANSWERS[0], now),
        mean(learner["recent_answers"][1], _RECENT_ANSWERS[1], now),
        mean(learner["recent_answers"][2], _RECENT_ANSWERS[2], now),
        mean(learner["last_hour"], _LAST_HOUR, now),
        mean(learner["last_week"], _LAST_WEEK, now),
        mean(learner["time_of_day"][_part_of_day(now)], _TIME_OF_DAY, now),
        sibling_seen,
        sibling_seen * max(0.0, log((max(card_gap, 0.0) + 0.1) / (note_gap + 0.1))) / 3,
        mean(context.near["residual"], _CLUSTER, now),
        mean(context.wide["residual"], _CLUSTER, now),
        mean(context.near["recent_residual"], _CLUSTER_RECENT, now),
        mean(context.wide["recent_residual"], _CLUSTER_RECENT, now),
    ]
    return np.concatenate(
        (np.array(curve_features), context.card["features"], np.array(review_time_features))
    )


def live_log_odds(context: CardContext, moment: ReviewMoment, features: Floats) -> float:
    return regression.log_odds(context.learner["live"], _base_log_odds(moment), features)


def learn(context: CardContext, moment: ReviewMoment, features: Floats, rating: int) -> None:
    """Update the coefficients of both context models with the outcome of an answer.

    Call this only for an answer given at least one study day after the card's previous answer.
    """
    learn_for_scheduling(context, moment, features, rating)
    regression.learn(context.learner["live"], _base_log_odds(moment), features, rating > 1)


def learn_for_scheduling(context: CardContext, moment: ReviewMoment, features: Floats, rating: int) -> None:
    """Do the part of `learn` that the `context` model needs."""
    weights = context.learner["context"]
    regression.learn(weights, _base_log_odds(moment), features[: weights.shape[1]], rating > 1)
    smoothed = context.learner["smoothed"]
    smoothed += (weights[0] - smoothed) / _SMOOTHING_REVIEWS


def record_answer(context: CardContext, moment: ReviewMoment, rating: int, duration_ms: int) -> None:
    """Add an answer to the records, and set the correction that the card keeps until its next answer."""
    card, note, now = context.card, context.note, moment.now
    if moment.is_repeat:
        card["answered"] = note["answered"] = now
        return
    if not moment.is_first:
        _record_residual(context, moment, rating > 1)
    record_own_answer(card, moment, rating, _slowness(context, moment, rating > 1, duration_ms))
    note["answered"] = now
    add(note["failures"], _FAILURES, now, rating == 1, 1)
    related = [
        mean(note["residual"], _NOTE, now),
        2 * (mean(note["failures"], _FAILURES, now) - mean(card["failures"], _FAILURES, now)),
        mean(context.near["residual"], _CLUSTER, now),
        mean(context.wide["residual"], _CLUSTER, now),
    ]
    card["features"][-RELATED_FEATURE_COUNT:] = np.array(related)
    set_correction(card, context.learner["smoothed"], moment, rating)


def record_own_answer(card: Any, moment: ReviewMoment, rating: int, slowness: float) -> None:
    """Update the features that depend on no other card."""
    now = moment.now
    if moment.is_first:
        card["slowness"][:] = card["hard"][:] = card["easy"][:] = card["failures"][:] = 0
        card["reviews"], card["review_log_odds"] = 0, USUAL_LOG_ODDS
    elif moment.waited_days:
        card["reviews"], card["review_log_odds"] = card["reviews"] + 1, _base_log_odds(moment)
    if moment.is_first or moment.waited_days:
        card["lapsed"], card["waited_days"] = rating == 1 and not moment.is_first, moment.waited_days
        card["answers_that_day"] = 0
    card["answered"], card["answers_that_day"] = now, card["answers_that_day"] + 1
    add(card["slowness"], _CARD_ANSWERS, now, slowness, 1)
    add(card["hard"], _CARD_ANSWERS, now, rating == 2, 1)
    add(card["easy"], _CARD_ANSWERS, now, rating == 4, 1)
    add(card["failures"], _FAILURES, now, rating == 1, 1)
    features = card["features"]  # The order is that of `priors.CONTEXT`, without the curve features.
    features[0] = slowness * (rating > 1)
    features[1] = mean(card["slowness"], _CARD_ANSWERS, now)
    features[2] = 2 * mean(card["hard"], _CARD_ANSWERS, now)
    features[3] = 2 * mean(card["easy"], _CARD_ANSWERS, now)
    features[4] = rating == 1
    features[5] = card["lapsed"]
    features[6] = (log1p(card["waited_days"]) - 1) / 2
    features[7] = card["waited_days"] == 0
    features[8] = 2 * mean(card["failures"], _FAILURES, now)
    features[9] = rating == 2
    features[10] = log(card["answers_that_day"]) / 2
    features[11] = (log1p(card["reviews"]) - 1) / 2
    features[12] = min(max(card["review_log_odds"] - USUAL_LOG_ODDS, -2.0), 2.0) / 2
    features[13] = (moment.difficulty - 5) / 5


def excess_lapses(learner: Any, now: float) -> tuple[float, float]:
    """Return the lapses in excess of the expected number in about the last hour, and their variance."""
    residual, variance = total(learner["last_hour"], _LAST_HOUR, now)
    return -residual, variance


def set_correction(card: Any, coefficients: Floats, moment: ReviewMoment, rating: int) -> None:
    """Compute the card's `curves.Correction` from its features.

    No base's weight can be negative, so the corrected forgetting curve never rises.
    """
    effects, correction = coefficients[CURVE_FEATURE_COUNT:] * card["features"], card["correction"]
    kept = min(_corrected(correction, moment.odds), _KEPT_LOG_ODDS)
    own, related = effects[:-RELATED_FEATURE_COUNT].sum(), effects[-RELATED_FEATURE_COUNT:].sum()
    shift = min(max(coefficients[0] + own, -MAX_SHIFT), MAX_SHIFT)
    slope = 1 + min(max(coefficients[1], -MAX_STRETCH), MAX_STRETCH)
    preferences = coefficients[2:CURVE_FEATURE_COUNT]
    mix = np.maximum(slope / len(preferences) + preferences - preferences.mean(), 0.0)
    correction[0] = shift + (1 - slope) * USUAL_LOG_ODDS
    correction[2:] = mix * slope / mix.sum()
    correction[1] = min(max(exp(-related / _LOG_ODDS_PER_LOG_TIME), 1 / MAX_SPEED_RATIO), MAX_SPEED_RATIO)
    if rating > 1 and moment.waited_days:
        correction[0] += max(kept - _corrected(correction, moment.odds_after), 0.0)


def _corrected(correction: Floats, odds: Any) -> float:
    return float(correction[0] + mixed(correction[2:], odds))


def mixed(mix: Any, odds: Any) -> float:
    total = 0.0
    for index in range(len(mix)):
        total += mix[index] * odds[index]
    return total


def _record_residual(context: CardContext, moment: ReviewMoment, recalled: bool) -> None:
    learner, now, expected = context.learner, moment.now, 1 / (1 + exp(-_base_log_odds(moment)))
    residual, weight = recalled - expected, expected * (1 - expected)
    for index in range(len(_RECENT_ANSWERS)):
        add(learner["recent_answers"][index], _RECENT_ANSWERS[index], now, residual, 0)
    for cluster in (context.near, context.wide):
        add(cluster["recent_residual"], _CLUSTER_RECENT, now, residual, weight)
    if not moment.waited_days:
        return
    add(learner["last_hour"], _LAST_HOUR, now, residual, weight)
    add(learner["last_week"], _LAST_WEEK, now, residual, weight)
    add(learner["time_of_day"][_part_of_day(now)], _TIME_OF_DAY, now, residual, weight)
    add(context.note["residual"], _NOTE, now, residual, weight)
    for cluster in (context.near, context.wide):
        add(cluster["residual"], _CLUSTER, now, residual, weight)


def _slowness(context: CardContext, moment: ReviewMoment, recalled: bool, duration_ms: int) -> float:
    """Return the log of the answer time divided by the learner's usual time, or 0 if the time is unknown.

    The usual time is kept separately for first, same-day and later answers, and for passes and lapses. This
    function also adds the answer to that average.
    """
    if duration_ms <= 0:
        return 0.0
    kind = 0 if moment.is_first else 2 if moment.waited_days else 1
    answer_times, log_time = (
        context.learner["answer_times"][2 * kind + recalled],
        log(min(max(duration_ms, 500), 60_000) / 8000),
    )
    usual = mean(answer_times, _ANSWER_TIME, moment.now)
    add(answer_times, _ANSWER_TIME, moment.now, log_time, 1)
    return log_time - usual


def _base_log_odds(moment: ReviewMoment) -> float:
    return mixed(EQUAL_MIX if moment.waited_days else SAME_DAY_MIX, moment.odds)


def _part_of_day(now: float) -> int:
    """Return which three-hour part of the UTC day `now` lies in, from 0 to 7."""
    return int(now % 1 * 8)

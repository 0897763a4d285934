"""What `scheduler.Scheduler` does for one card, compiled with numba. A test checks that both agree.

The arguments `deck` and `card` are records of the types `simulator.DECK` and `simulator.CARD`.
"""

from math import exp, log
from typing import Any

from core.vocabulary import SchedulerName
from scheduling.memory.bases import BASES
from scheduling.memory.context import kernel  # noqa: F401  (This lets numba compile the context formulas.)
from scheduling.memory.context.formulas import ReviewMoment, mixed, record_own_answer, set_correction
from scheduling.memory.curves import KEPT_RECALL, LONGEST_DAYS
from scheduling.memory.curves import longer_gap as plain_longer_gap
from scheduling.memory.evidence import EXTRA_DAYS, LAPSED_GROUP, STAGES_PER_GROUP, TESTED_RATIO, USUAL_RATIO
from scheduling.memory.simulation import bases
from scheduling.memory.simulation.bases import clip, compiled
from scheduling.memory.simulation.simulator import MODELS

_FSRS_6, _CONTEXT = MODELS.index(SchedulerName.FSRS_6), MODELS.index(SchedulerName.CONTEXT)
_SHORTEST_DAYS = 0.25  # Any shorter interval becomes one day too.
_NO_ODDS = (0.0,) * len(BASES)
longer_gap = compiled(plain_longer_gap)


@compiled
def start(deck: Any, card: Any, rating: int) -> None:
    card.stability, card.difficulty = bases.fsrs6_start(deck.fsrs6, rating)
    if _has_evidence(deck):
        card.usual_stability, card.usual_difficulty = bases.fsrs6_start(deck.usual, rating)
        card.stage = STAGES_PER_GROUP * (rating - 1)
        card.supported_days = (rating > 1) * TESTED_RATIO * deck.passed_gaps[int(card.stage)]
    if deck.model != _FSRS_6:
        bases.start_others(deck, card, rating)
        _correct(deck, card, rating, 0.0, _NO_ODDS, True)


@compiled
def answer(deck: Any, card: Any, rating: int, days: float) -> None:
    stability, uses_others = card.stability, deck.model != _FSRS_6
    odds = bases.log_odds(deck, card, bases.other_curves(deck, card), days) if uses_others else _NO_ODDS
    card.stability, card.difficulty = bases.fsrs6_answer(deck.fsrs6, stability, card.difficulty, rating, days)
    if _has_evidence(deck):
        _update_evidence(deck, card, rating, days)
    if uses_others:
        bases.answer_others(deck, card, rating, days)
        _correct(deck, card, rating, days, odds, False)
    elif _has_evidence(deck) and rating > 1 and days >= 1:
        kept_share = max(days / stability, bases.fsrs6_days_until(deck.fsrs6, 1.0, KEPT_RECALL))
        card.stability = max(card.stability, min(longer_gap(days) / kept_share, LONGEST_DAYS))


@compiled
def recall(deck: Any, card: Any, days: float) -> float:
    if deck.model == _FSRS_6:
        fitted = bases.fsrs6_recall(deck, card, days)
    else:
        fitted = 1 / (1 + exp(-_log_odds(deck, card, bases.other_curves(deck, card), days)))
    return min(fitted, _limit_recall(deck, card, days)) if _has_evidence(deck) else fitted


@compiled
def days_until(deck: Any, card: Any, retention: float) -> float:
    longest = LONGEST_DAYS
    if _has_evidence(deck):
        start_days, limit, rate = _limit(deck, card)
        longest = start_days + min(10 * (1 - retention), 1.0) * (limit - start_days)
        longest += max((retention / 0.9) ** (-1 / deck.usual[20]) - 1, 0.0) / rate
    if deck.model == _FSRS_6:
        fitted = bases.fsrs6_days_until(deck.fsrs6, card.stability, retention)
        return min(fitted, longest) if _has_evidence(deck) else fitted
    curves, goal = bases.other_curves(deck, card), log(retention / (1 - retention))
    early, late = log(_SHORTEST_DAYS), log(longest)
    below = _log_odds(deck, card, curves, longest) - goal
    if below >= 0:
        return longest
    above = _log_odds(deck, card, curves, _SHORTEST_DAYS) - goal
    if above <= 0:
        return _SHORTEST_DAYS
    for step in range(6):
        middle = early + (0.5 if step < 3 else above / (above - below)) * (late - early)
        gap = _log_odds(deck, card, curves, exp(middle)) - goal
        if gap > 0:
            early, above = middle, gap
        else:
            late, below = middle, gap
    return exp(early + above / (above - below) * (late - early))


@compiled
def _has_evidence(deck: Any) -> bool:
    return bool(deck.usual[0] > 0)


@compiled
def _limit_days(card: Any) -> float:
    return float(max(USUAL_RATIO * card.usual_stability + EXTRA_DAYS, card.supported_days))


@compiled
def _limit(deck: Any, card: Any) -> tuple[float, float, float]:
    """Return the first three fields of the card's `curves.Limit`."""
    days, stability = _limit_days(card), card.usual_stability
    usual_wait = (bases.fsrs6_days_until(deck.usual, stability, 0.8) - stability) * USUAL_RATIO
    wait_until_80 = max(usual_wait, TESTED_RATIO * deck.tested_gaps[int(card.stage)] - days)
    rate = ((0.8 / 0.9) ** (-1 / deck.usual[20]) - 1) / wait_until_80
    return max(EXTRA_DAYS, card.supported_days / TESTED_RATIO), days, rate


@compiled
def _limit_recall(deck: Any, card: Any, days: float) -> float:
    start_days, limit, rate = _limit(deck, card)
    share = clip((days - start_days) / (limit - start_days), 0.0, 1.0)
    return float((1 - 0.1 * share) * (1 + rate * max(days - limit, 0.0)) ** -deck.usual[20])


@compiled
def _update_evidence(deck: Any, card: Any, rating: int, days: float) -> None:
    limit, stability = _limit_days(card), card.usual_stability
    usual_days = bases.fsrs6_days_until(deck.usual, stability, min(_limit_recall(deck, card, days), 0.9))
    counted_days = min(days, max(usual_days, 1.0))
    card.usual_stability, card.usual_difficulty = bases.fsrs6_answer(
        deck.usual, stability, card.usual_difficulty, rating, counted_days
    )
    if days >= 1:
        following = card.stage + (card.stage % STAGES_PER_GROUP < STAGES_PER_GROUP - 1)
        card.stage = following if rating > 1 else STAGES_PER_GROUP * LAPSED_GROUP
        card.supported_days = max(
            TESTED_RATIO * deck.passed_gaps[int(card.stage)], longer_gap(min(days, limit))
        )
    card.supported_days *= rating > 1


@compiled
def _correct(deck: Any, card: Any, rating: int, days: float, odds: tuple[float, ...], is_first: bool) -> None:
    """Set the card's correction after an answer. `odds` are what the bases had predicted for it."""
    later = bases.log_odds(deck, card, bases.other_curves(deck, card), longer_gap(days))
    correction = card.context.correction
    if deck.model == _CONTEXT:
        moment = ReviewMoment(0.0, is_first, False, int(days), odds, later, card.difficulty)
        record_own_answer(card.context, moment, rating, 0.0)
        set_correction(card.context, deck.coefficients, moment, rating)
        return
    kept = min(correction[0] + mixed(deck.mix, odds), log(KEPT_RECALL / (1 - KEPT_RECALL)))
    correction[0] = max(kept - mixed(deck.mix, later), 0.0) if rating > 1 and days >= 1 else 0.0
    correction[1], correction[2:] = 1.0, deck.mix


@compiled
def _log_odds(deck: Any, card: Any, curves: Any, days: float) -> float:
    correction = card.context.correction
    return float(
        correction[0] + mixed(correction[2:], bases.log_odds(deck, card, curves, days * correction[1]))
    )

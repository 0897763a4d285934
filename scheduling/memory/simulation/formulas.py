"""The FSRS-6 and FSRS-7 formulas for one card, compiled with numba.

A test checks that they give the same results as `scheduler.Scheduler`. The arguments `deck` and `card` are
records of the types `simulator.DECK` and `simulator.CARD`.
"""

from math import exp, log
from typing import Any

from numba import njit

from scheduling.memory.scheduler import MAX_RATIO_TO_FSRS6

compiled = njit(cache=True, nogil=True, error_model="numpy")
_MAX_STABILITY = 36_500.0


@compiled
def start(deck: Any, card: Any, rating: int) -> None:
    w, v = deck.fsrs6, deck.fsrs7
    card.stability, card.difficulty = w[rating - 1], _clip(_first_difficulty(w, rating), 1, 10)
    if deck.uses_fsrs7:
        card.slow, card.fast = v[rating - 1], max(0.8 * v[rating - 1], 0.0001)
        card.difficulty7 = _clip(_first_difficulty(v, rating), 1, 10)


@compiled
def recall(deck: Any, card: Any, days: float) -> float:
    return (
        _fsrs7_recall(_fsrs7_curve(deck.fsrs7, card), days)
        if deck.uses_fsrs7
        else _fsrs6_recall(deck, card, days)
    )


@compiled
def days_until(deck: Any, card: Any, retention: float) -> float:
    fsrs6_days: float = card.stability / deck.factor * (retention ** (-1 / deck.fsrs6[20]) - 1)
    if not deck.uses_fsrs7:
        return fsrs6_days
    curve, early, late = (
        _fsrs7_curve(deck.fsrs7, card),
        log(1e-5),
        log(max(fsrs6_days * MAX_RATIO_TO_FSRS6, 1e-5)),
    )
    for _ in range(14):
        middle = (early + late) / 2
        early, late = (middle, late) if _fsrs7_recall(curve, exp(middle)) > retention else (early, middle)
    return exp((early + late) / 2)


@compiled
def answer(deck: Any, card: Any, rating: int, days: float) -> None:
    w, s, d = deck.fsrs6, card.stability, card.difficulty
    if days < 1:
        change = exp(w[17] * (rating - 3 + w[18])) * s ** -w[19]
        s *= max(change, 1.0) if rating > 1 else change
    elif rating > 1:
        spacing = exp(w[10] * (1 - _fsrs6_recall(deck, card, days))) - 1
        s *= 1 + exp(w[8]) * (11 - d) * s ** -w[9] * spacing * _rating_factor(rating, w[15], w[16])
    else:
        after_lapse = (
            w[11] * d ** -w[12] * ((s + 1) ** w[13] - 1) * exp(w[14] * (1 - _fsrs6_recall(deck, card, days)))
        )
        s = min(after_lapse, s * exp(-w[17] * w[18]))
    d = w[7] * _first_difficulty(w, 4) + (1 - w[7]) * (d - w[6] * (rating - 3) * (10 - d) / 9)
    card.stability, card.difficulty = _clip(s, 0.001, _MAX_STABILITY), _clip(d, 1, 10)
    if deck.uses_fsrs7:
        _fsrs7_answer(deck.fsrs7, card, rating, days)


@compiled
def _fsrs6_recall(deck: Any, card: Any, days: float) -> float:
    return float((1 + deck.factor * days / card.stability) ** -deck.fsrs6[20])


@compiled
def _fsrs7_answer(w: Any, card: Any, rating: int, days: float) -> None:
    curve, d = _fsrs7_curve(w, card), card.difficulty7
    total_recall = _fsrs7_recall(curve, days)
    slow = _fsrs7_stability(w[7:15], card.slow, d, rating, total_recall)
    fast = _fsrs7_stability(w[15:23], card.fast, d, rating, (1 + curve[1] * days) ** -curve[2])
    step = -w[6] * (rating - 3) * (total_recall + 0.1 if rating == 1 else 1.0)
    card.slow = _clip(slow, 0.0001, _MAX_STABILITY)
    card.fast = _clip(min(fast, 0.8 * slow) if rating == 1 else fast, 0.0001, _MAX_STABILITY)
    card.difficulty7 = _clip(0.01 * _first_difficulty(w, 4) + 0.99 * (d + step * (10 - d) / 9), 1, 10)


@compiled
def _fsrs7_stability(w: Any, s: float, d: float, rating: int, recall: float) -> float:
    if rating == 1:
        return float(min(s, w[3] * ((s + 1) ** w[4] - 1) * exp(w[5] * (1 - recall))))
    growth = exp(w[0] - 1.5) * (11 - d) * s ** -w[1] * (exp(w[2] * (1 - recall)) - 1)
    return float(s * (1 + growth * _rating_factor(rating, w[6], w[7])))


@compiled
def _fsrs7_curve(w: Any, card: Any) -> tuple[float, ...]:
    slow, fast, d = card.slow, card.fast, card.difficulty7
    odds_of_slow = w[28] / w[27] * slow ** w[30] * fast ** w[29] * exp((d - 5) * (w[31] - 0.5))
    fast_decay = _clip(w[23] * fast ** (w[33] - 0.3), 0.01, 0.95)
    fast_rate = (exp(min(-log(w[25]) / fast_decay, 60.0)) - 1) / fast
    slow_rate = (w[26] ** (-1 / w[24]) - 1) * exp((d - 5) * (w[32] - 0.3)) / slow
    return 1 / (1 + odds_of_slow), fast_rate, fast_decay, slow_rate, w[24]


@compiled
def _fsrs7_recall(curve: tuple[float, ...], days: float) -> float:
    share, fast_rate, fast_decay, slow_rate, slow_decay = curve
    mixed = (
        share * (1 + fast_rate * days) ** -fast_decay + (1 - share) * (1 + slow_rate * days) ** -slow_decay
    )
    return float(1e-5 + (1 - 2e-5) * mixed)


@compiled
def _first_difficulty(w: Any, rating: int) -> float:
    return float(w[4] - exp(w[5] * (rating - 1)) + 1)


@compiled
def _rating_factor(rating: int, hard: float, easy: float) -> float:
    return hard if rating == 2 else easy if rating == 4 else 1.0


@compiled
def _clip(x: float, lowest: float, highest: float) -> float:
    return min(max(x, lowest), highest)

"""The formulas of the `memory.bases`, compiled with numba.

`deck` and `card` are records of the types `simulator.DECK` and `simulator.CARD`. Their field `others` has a
row of weights, or of memory state, for each base after FSRS-6.
"""

from math import exp, log, sqrt
from typing import Any

from numba import njit

from scheduling.memory.curves import P_LIMIT

compiled = njit(cache=True, nogil=True, error_model="numpy")
_MAX_STABILITY = 36_500.0
_SLOW, _FAST, _DIFFICULTY = range(3)
_STABILITY, _LAST_RATING, _FAILURES = range(3)


@compiled
def start_others(deck: Any, card: Any, rating: int) -> None:
    _fsrs7_start(deck.others[0], card.others[0], rating)
    _sbd_start(deck.others[1], card.others[1], rating)


@compiled
def answer_others(deck: Any, card: Any, rating: int, days: float) -> None:
    _fsrs7_answer(deck.others[0], card.others[0], rating, days)
    _sbd_answer(deck.others[1], card.others[1], rating, days)


@compiled
def other_curves(deck: Any, card: Any) -> Any:
    return _fsrs7_curve(deck.others[0], card.others[0]), _sbd_curve(deck.others[1], card.others[1])


@compiled
def log_odds(deck: Any, card: Any, curves: Any, days: float) -> tuple[float, ...]:
    """Return each base's log odds of recall after `days`, given the card's `other_curves`."""
    return (
        _logit(fsrs6_recall(deck, card, days)),
        _logit(_fsrs7_recall(curves[0], days)),
        _logit(_sbd_recall(curves[1], days)),
    )


@compiled
def fsrs6_recall(deck: Any, card: Any, days: float) -> float:
    return float((1 + deck.factor * days / card.stability) ** -deck.fsrs6[20])


@compiled
def fsrs6_start(w: Any, rating: int) -> tuple[float, float]:
    return w[rating - 1], clip(_first_difficulty(w, rating), 1, 10)


@compiled
def fsrs6_days_until(w: Any, stability: float, retention: float) -> float:
    return float(stability * (retention ** (-1 / w[20]) - 1) / (0.9 ** (-1 / w[20]) - 1))


@compiled
def fsrs6_answer(w: Any, s: float, d: float, rating: int, days: float) -> tuple[float, float]:
    """Return the stability and difficulty after the answer."""
    forgotten = 1 - (1 + (0.9 ** (-1 / w[20]) - 1) * days / s) ** -w[20]
    if days < 1:
        change = exp(w[17] * (rating - 3 + w[18])) * s ** -w[19]
        s *= max(change, 1.0) if rating > 1 else change
    elif rating > 1:
        spacing = exp(w[10] * forgotten) - 1
        s *= 1 + exp(w[8]) * (11 - d) * s ** -w[9] * spacing * _rating_factor(rating, w[15], w[16])
    else:
        s = min(
            w[11] * d ** -w[12] * ((s + 1) ** w[13] - 1) * exp(w[14] * forgotten), s * exp(-w[17] * w[18])
        )
    d = w[7] * _first_difficulty(w, 4) + (1 - w[7]) * (d - w[6] * (rating - 3) * (10 - d) / 9)
    return clip(s, 0.001, _MAX_STABILITY), clip(d, 1, 10)


@compiled
def _fsrs7_start(w: Any, memory: Any, rating: int) -> None:
    memory[_SLOW], memory[_FAST] = w[rating - 1], max(0.8 * w[rating - 1], 0.0001)
    memory[_DIFFICULTY] = clip(_first_difficulty(w, rating), 1, 10)


@compiled
def _fsrs7_answer(w: Any, memory: Any, rating: int, days: float) -> None:
    curve, d = _fsrs7_curve(w, memory), memory[_DIFFICULTY]
    total_recall = _fsrs7_recall(curve, days)
    slow = _fsrs7_stability(w[7:15], memory[_SLOW], d, rating, total_recall)
    fast = _fsrs7_stability(w[15:23], memory[_FAST], d, rating, (1 + curve[1] * days) ** -curve[2])
    step = -w[6] * (rating - 3) * (total_recall + 0.1 if rating == 1 else 1.0)
    memory[_SLOW] = clip(slow, 0.0001, _MAX_STABILITY)
    memory[_FAST] = clip(min(fast, 0.8 * slow) if rating == 1 else fast, 0.0001, _MAX_STABILITY)
    memory[_DIFFICULTY] = clip(0.01 * _first_difficulty(w, 4) + 0.99 * (d + step * (10 - d) / 9), 1, 10)


@compiled
def _fsrs7_stability(w: Any, s: float, d: float, rating: int, recall: float) -> float:
    if rating == 1:
        return float(min(s, w[3] * ((s + 1) ** w[4] - 1) * exp(w[5] * (1 - recall))))
    growth = exp(w[0] - 1.5) * (11 - d) * s ** -w[1] * (exp(w[2] * (1 - recall)) - 1)
    return float(s * (1 + growth * _rating_factor(rating, w[6], w[7])))


@compiled
def _fsrs7_curve(w: Any, memory: Any) -> tuple[float, ...]:
    slow, fast, d = memory[_SLOW], memory[_FAST], memory[_DIFFICULTY]
    odds_of_slow = w[28] / w[27] * slow ** w[30] * fast ** w[29] * exp((d - 5) * (w[31] - 0.5))
    fast_decay = clip(w[23] * fast ** (w[33] - 0.3), 0.01, 0.95)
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
def _sbd_start(w: Any, memory: Any, rating: int) -> None:
    memory[_STABILITY] = exp(w[0] + max(w[1] - w[0], 0.0) / 3 * (rating - 1))
    memory[_LAST_RATING], memory[_FAILURES] = rating, _failure(rating)


@compiled
def _sbd_answer(w: Any, memory: Any, rating: int, days: float) -> None:
    curve = _sbd_curve(w, memory)
    recall = clip(_sbd_recall(curve, max(days, 1e-9)), 1e-6, 1 - 1e-6)
    change = recall ** (-1 / curve[3]) if rating > 1 else (1 - recall) ** w[4]
    memory[_STABILITY] = clip(memory[_STABILITY] * change, 0.001, _MAX_STABILITY)
    memory[_LAST_RATING], memory[_FAILURES] = rating, min(memory[_FAILURES] + _failure(rating), 50.0)


@compiled
def _sbd_curve(w: Any, memory: Any) -> tuple[float, ...]:
    head_start = exp(w[5] / w[2] + max(w[1] - w[0], 0.0) / 6 * (1 - memory[_LAST_RATING]))
    decay = exp(w[3]) * (exp(w[6]) + memory[_FAILURES]) ** w[4]
    return 1 + head_start / sqrt(memory[_STABILITY]), 1 / memory[_STABILITY], 1 / w[2], decay


@compiled
def _sbd_recall(curve: tuple[float, ...], days: float) -> float:
    start, rate, power, decay = curve
    return float((start + rate * days**power) ** -decay)


@compiled
def _failure(rating: int) -> float:
    return max(3 - rating, 0) / 2


@compiled
def _logit(recall: float) -> float:
    limited = clip(recall, P_LIMIT, 1 - P_LIMIT)
    return log(limited / (1 - limited))


@compiled
def _first_difficulty(w: Any, rating: int) -> float:
    return float(w[4] - exp(w[5] * (rating - 1)) + 1)


@compiled
def _rating_factor(rating: int, hard: float, easy: float) -> float:
    return hard if rating == 2 else easy if rating == 4 else 1.0


@compiled
def clip(x: float, lowest: float, highest: float) -> float:
    return min(max(x, lowest), highest)

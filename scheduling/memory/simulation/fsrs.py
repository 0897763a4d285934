"""The formulas of FSRS-6 and FSRS-7, compiled with numba. `card` is a record of the type `simulator.CARD`."""

from math import exp, log
from typing import Any

from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy")
_MAX_STABILITY = 36_500.0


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
def fsrs7_start(w: Any, card: Any, rating: int) -> None:
    card.slow, card.fast = w[rating - 1], max(0.8 * w[rating - 1], 0.0001)
    card.difficulty7 = clip(_first_difficulty(w, rating), 1, 10)


@compiled
def fsrs7_answer(w: Any, card: Any, rating: int, days: float) -> None:
    curve, d = fsrs7_curve(w, card), card.difficulty7
    total_recall = fsrs7_recall(curve, days)
    slow = _fsrs7_stability(w[7:15], card.slow, d, rating, total_recall)
    fast = _fsrs7_stability(w[15:23], card.fast, d, rating, (1 + curve[1] * days) ** -curve[2])
    step = -w[6] * (rating - 3) * (total_recall + 0.1 if rating == 1 else 1.0)
    card.slow = clip(slow, 0.0001, _MAX_STABILITY)
    card.fast = clip(min(fast, 0.8 * slow) if rating == 1 else fast, 0.0001, _MAX_STABILITY)
    card.difficulty7 = clip(0.01 * _first_difficulty(w, 4) + 0.99 * (d + step * (10 - d) / 9), 1, 10)


@compiled
def _fsrs7_stability(w: Any, s: float, d: float, rating: int, recall: float) -> float:
    if rating == 1:
        return float(min(s, w[3] * ((s + 1) ** w[4] - 1) * exp(w[5] * (1 - recall))))
    growth = exp(w[0] - 1.5) * (11 - d) * s ** -w[1] * (exp(w[2] * (1 - recall)) - 1)
    return float(s * (1 + growth * _rating_factor(rating, w[6], w[7])))


@compiled
def fsrs7_curve(w: Any, card: Any) -> tuple[float, ...]:
    slow, fast, d = card.slow, card.fast, card.difficulty7
    odds_of_slow = w[28] / w[27] * slow ** w[30] * fast ** w[29] * exp((d - 5) * (w[31] - 0.5))
    fast_decay = clip(w[23] * fast ** (w[33] - 0.3), 0.01, 0.95)
    fast_rate = (exp(min(-log(w[25]) / fast_decay, 60.0)) - 1) / fast
    slow_rate = (w[26] ** (-1 / w[24]) - 1) * exp((d - 5) * (w[32] - 0.3)) / slow
    return 1 / (1 + odds_of_slow), fast_rate, fast_decay, slow_rate, w[24]


@compiled
def fsrs7_recall(curve: tuple[float, ...], days: float) -> float:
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
def clip(x: float, lowest: float, highest: float) -> float:
    return min(max(x, lowest), highest)

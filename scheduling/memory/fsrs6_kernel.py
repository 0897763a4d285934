"""The loss of FSRS-6 and its derivatives, compiled for fast fitting.

A test checks that the results equal those of the formulas in `models.fsrs6`.

The cards are divided among 64 SIMD lanes, and each step processes one answer from every lane. Every lane
computes all cases and then selects one, because the compiler can vectorise only code without branches.
"""

from math import log as exact_log
from typing import Any

import numpy as np
from numba import njit

from scheduling.memory.fitting import Objective
from scheduling.memory.history import Floats, History, Ints, Mask
from scheduling.memory.models.fsrs import MAX_STABILITY
from scheduling.memory.models.fsrs6 import MIN_STABILITY
from scheduling.memory.simd_maths import exp, f32, log

_LANES, _WEIGHTS = 64, 21
_ZERO, _ONE, _P_LIMIT = f32(0), f32(1), f32(1e-6)
_LOWEST, _HIGHEST = f32(exact_log(MIN_STABILITY)), f32(exact_log(MAX_STABILITY))
_FIRST = -1.0  # This value replaces the elapsed days on a card's first answer.

# The records have a fixed size, so that the compiler knows that their fields do not overlap.
_STEP = np.dtype([(name, f32, _LANES) for name in ("days", "rating", "sample_weights")])
_STATE = np.dtype(
    [
        *((name, f32, _LANES) for name in ("log_s", "d", "loss", "days", "rating", "sample_weights")),
        # `ds` holds the derivative of log stability with respect to each weight.
        ("ds", f32, (_WEIGHTS, _LANES)),
        ("dd", f32, (4, _LANES)),  # `dd` holds the derivatives of difficulty, which depends only on w4 to w7.
        # Each step applies the chain rule: ds becomes by_s · ds + by_d · dd + direct.
        *((name, f32, _LANES) for name in ("by_s", "by_d", "recall_by_s", "recall_by_decay")),
        ("direct", f32, (_WEIGHTS, _LANES)),
        # The rows are the derivatives of recall, followed by the prediction error. Each is divided by the
        # standard deviation of the outcome and multiplied by the square root of the sample weight.
        ("slopes", f32, (_WEIGHTS + 1, _LANES)),
    ]
)
_compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


def objective(history: History, sample_weights: Floats) -> Objective:
    steps = _split_into_lanes(history.is_first, history.elapsed_days, history.rating, sample_weights)
    return lambda w: _run(tuple(w.astype(f32)), steps, np.zeros(1, _STATE)[0])


@_compiled
def _split_into_lanes(is_first: Mask, days: Ints, rating: Ints, sample_weights: Floats) -> Any:
    """Divide whole cards among the lanes, and return one `_STEP` record for each step."""
    ends = np.arange(_LANES + 1) * len(days) // _LANES
    for lane in range(_LANES):
        while ends[lane] < len(days) and not is_first[ends[lane]]:
            ends[lane] += 1
    steps = np.zeros((ends[1:] - ends[:-1]).max(), _STEP)
    for number, step in enumerate(steps):
        for lane in range(_LANES):
            row, step.days[lane], step.rating[lane] = ends[lane] + number, _FIRST, 3
            if row < ends[lane + 1]:
                step.days[lane] = _FIRST if is_first[row] else days[row]
                step.rating[lane], step.sample_weights[lane] = rating[row], sample_weights[row]
    return steps


@_compiled
def _run(w: tuple[f32, ...], steps: Any, state: Any) -> tuple[float, Floats, Floats]:
    state.d[:] = 1
    loss, products = 0.0, np.zeros((_WEIGHTS + 1, _WEIGHTS + 1))
    for step in steps:
        for lane in range(_LANES):
            state.days[lane], state.rating[lane] = step.days[lane], step.rating[lane]
            state.sample_weights[lane] = step.sample_weights[lane]
        _update_stability(w, state)
        for i in range(_WEIGHTS):
            for lane in range(_LANES):
                state.slopes[i, lane] = state.recall_by_s[lane] * state.ds[i, lane]
                state.ds[i, lane] = state.by_s[lane] * state.ds[i, lane] + state.direct[i, lane]
        for lane in range(_LANES):
            state.slopes[20, lane] += state.recall_by_decay[lane]
            loss += state.loss[lane]
        for i in range(4):
            for lane in range(_LANES):
                state.ds[4 + i, lane] += state.by_d[lane] * state.dd[i, lane]
        _update_difficulty(w, state)
        # The products are computed in 2 × 2 blocks, so that each loaded value is used twice.
        for i in range(0, _WEIGHTS + 1, 2):
            for j in range(0, i + 1, 2):
                a = b = c = d = _ZERO
                for lane in range(_LANES):
                    a += state.slopes[i, lane] * state.slopes[j, lane]
                    b += state.slopes[i, lane] * state.slopes[j + 1, lane]
                    c += state.slopes[i + 1, lane] * state.slopes[j, lane]
                    d += state.slopes[i + 1, lane] * state.slopes[j + 1, lane]
                products[i, j] += a
                products[i, j + 1] += b
                products[i + 1, j] += c
                products[i + 1, j + 1] += d
    lower = products[:_WEIGHTS, :_WEIGHTS]
    return loss, products[_WEIGHTS, :_WEIGHTS], np.tril(lower) + np.tril(lower, -1).T


@_compiled
def _update_stability(w: tuple[f32, ...], state: Any) -> None:
    factor = f32(0.9 ** (-1 / w[20]) - 1)
    # This is the derivative of log(factor) with respect to the decay, w20.
    factor_by_decay = f32((factor + 1) / factor * exact_log(0.9) / w[20] ** 2)
    log_w11, direct = log(w[11]), state.direct
    for lane in range(_LANES):
        t, g, log_s, d = state.days[lane], state.rating[lane], state.log_s[lane], state.d[lane]
        again, hard, good, easy = f32(g == _ONE), f32(g == f32(2)), f32(g == f32(3)), f32(g == f32(4))
        passed, s = g > _ONE, exp(log_s)

        x = factor * max(t, _ZERO) / s
        log_base = log(_ONE + x)
        r = exp(-w[20] * log_base)
        r_by_s = w[20] * r * x / (_ONE + x)
        r_by_decay = -r_by_s * factor_by_decay - r * log_base
        p = min(max(r, _P_LIMIT), _ONE - _P_LIMIT)
        precision = np.sqrt(state.sample_weights[lane] / (p * (_ONE - p)))
        state.loss[lane] = -state.sample_weights[lane] * log(p if passed else _ONE - p)
        state.recall_by_s[lane], state.recall_by_decay[lane] = precision * r_by_s, precision * r_by_decay
        state.slopes[_WEIGHTS, lane] = precision * (p - _ONE + again)

        # The formulas for a pass and for a lapse each need an exponential and then a logarithm, so one call
        # of each function serves both cases.
        log_d, log_s1, ease = log(d), log(s + _ONE), f32(11) - d
        power = exp(w[10] * (_ONE - r) if passed else w[13] * log_s1)
        button, scale = hard * w[15] + good + easy * w[16], exp(w[8] - w[9] * log_s) * ease
        growth = scale * (power - _ONE) * button
        grown = max(_ONE + growth if passed else power - _ONE, f32(1e-12))
        log_grown, over_grown = log(grown), _ONE / grown
        left, cap = log_w11 + log_grown + w[14] * (_ONE - r) - w[12] * log_d, log_s - w[17] * w[18]
        shift = g - f32(3) + w[18]
        change = w[17] * shift - w[19] * log_s
        change = max(change, _ZERO) if passed else change
        first_s = again * w[0] + hard * w[1] + good * w[2] + easy * w[3]

        after_day = log_s + log_grown if passed else min(left, cap)
        new = log(first_s) if t < _ZERO else log_s + change if t == _ZERO else after_day
        state.log_s[lane] = min(max(new, _LOWEST), _HIGHEST)

        # Each of these masks is 1 if its case applies and 0 otherwise. `free` is 0 if the stability was
        # clipped to a bound, because its derivatives are then 0.
        first, free = f32(t < _ZERO), f32(new >= _LOWEST) * f32(new <= _HIGHEST)
        same, later = free * f32(t == _ZERO), free * f32(t > _ZERO)
        moved, grew, lapsed = (
            same * f32(change != _ZERO),
            later - later * again,
            later * again * f32(left < cap),
        )
        capped = later * again - lapsed
        share, spacing = grew * growth * over_grown, grew * scale * button * power * over_grown
        by_r, by_power = -spacing * w[10] - lapsed * w[14], lapsed * power * over_grown
        by_button, by_first = grew * scale * (power - _ONE) * over_grown, first / first_s

        state.by_s[lane] = (
            (same - moved * w[19] + grew - share * w[9] + capped)
            + by_power * w[13] * s / (s + _ONE)
            + by_r * r_by_s
        )
        state.by_d[lane] = -share / ease - lapsed * w[12] / d
        direct[0, lane], direct[1, lane] = by_first * again, by_first * hard
        direct[2, lane], direct[3, lane] = by_first * good, by_first * easy
        direct[8, lane], direct[9, lane], direct[10, lane] = share, -share * log_s, spacing * (_ONE - r)
        direct[11, lane], direct[12, lane] = lapsed / w[11], -lapsed * log_d
        direct[13, lane], direct[14, lane] = by_power * log_s1, lapsed * (_ONE - r)
        direct[15, lane], direct[16, lane] = by_button * hard, by_button * easy
        direct[17, lane], direct[18, lane] = moved * shift - capped * w[18], (moved - capped) * w[17]
        direct[19, lane], direct[20, lane] = -moved * log_s, by_r * r_by_decay


@_compiled
def _update_difficulty(w: tuple[f32, ...], state: Any) -> None:
    easy_power, dd = exp(f32(3) * w[5]), state.dd
    target = w[4] - easy_power + _ONE
    for lane in range(_LANES):
        g, d, is_first = state.rating[lane], state.d[lane], state.days[lane] < _ZERO
        power, pull = exp(w[5] * (g - _ONE)), (g - f32(3)) * f32(1 / 9)
        stepped = d - w[6] * pull * (f32(10) - d)
        new = w[4] - power + _ONE if is_first else w[7] * target + (_ONE - w[7]) * stepped
        state.d[lane] = min(max(new, _ONE), f32(10))

        free = f32(new >= _ONE) * f32(new <= f32(10))
        first = free * f32(is_first)
        later = free - first
        kept = later * (_ONE - w[7]) * (_ONE + w[6] * pull)
        dd[0, lane] = kept * dd[0, lane] + first + later * w[7]
        dd[1, lane] = kept * dd[1, lane] - first * (g - _ONE) * power - later * w[7] * f32(3) * easy_power
        dd[2, lane] = kept * dd[2, lane] - later * (_ONE - w[7]) * pull * (f32(10) - d)
        dd[3, lane] = kept * dd[3, lane] + later * (target - stepped)

"""FSRS-6 over a whole history, with derivatives, compiled for fitting. A test holds it equal to `fsrs6`.

Importing numba takes over a second, so only jobs import this module.
"""

from math import exp, log

import numpy as np
from numba import njit

from scheduling.memory.fitting import Objective
from scheduling.memory.history import Floats, History, Ints, Mask
from scheduling.memory.models.fsrs import MAX_STABILITY
from scheduling.memory.models.fsrs6 import MIN_STABILITY

_N = 21
_P_LIMIT = 1e-7


def objective(history: History, emphasis: Floats) -> Objective:
    return lambda w: run(w, history.is_first, history.elapsed_days, history.rating, emphasis, True)[1:]


@njit(cache=True, nogil=True, fastmath=True)
def run(
    w: Floats, is_first: Mask, elapsed: Ints, rating: Ints, weight: Floats, derivatives: bool
) -> tuple[Floats, float, Floats, Floats]:
    """Recall before each row, the weighted log loss, its gradient and its Fisher information.

    `ds` and `dd` carry the derivatives of log stability and of difficulty forwards through each card.
    """
    recall = np.full(len(rating), np.nan)
    loss, gradient, information = 0.0, np.zeros(_N), np.zeros((_N, _N))
    ds, dd, dr = np.zeros(_N), np.zeros(_N), np.zeros(_N)
    factor = 0.9 ** (-1 / w[20]) - 1
    dlog_factor = (factor + 1) / factor * log(0.9) / w[20] ** 2
    easy_power = exp(3 * w[5])
    easy_difficulty = w[4] - easy_power + 1
    s = d = 1.0

    for row in range(len(rating)):
        g, t = rating[row], elapsed[row]
        if is_first[row]:
            ds[:] = 0
            dd[:] = 0
            s, power = w[g - 1], exp(w[5] * (g - 1))
            ds[g - 1] = 1 / s
            d = min(max(w[4] - power + 1, 1.0), 10.0)
            if d == w[4] - power + 1:
                dd[4], dd[5] = 1.0, -(g - 1) * power
            continue

        log_s = log(s)
        if t == 0:
            recall[row] = 1.0
            log_change = w[17] * (g - 3 + w[18]) - w[19] * log_s
            if g == 1 or log_change > 0:
                s *= exp(log_change)
                if derivatives:
                    for i in range(_N):
                        ds[i] *= 1 - w[19]
                    ds[17] += g - 3 + w[18]
                    ds[18] += w[17]
                    ds[19] -= log_s
        else:
            x = factor * t / s
            log_base = log(1 + x)
            r = recall[row] = exp(-w[20] * log_base)
            if derivatives:
                slope = w[20] * r * x / (1 + x)
                for i in range(_N):
                    dr[i] = slope * ds[i]
                dr[20] -= slope * dlog_factor + r * log_base
            if weight[row] > 0:
                p = min(max(r, _P_LIMIT), 1 - _P_LIMIT)
                loss -= weight[row] * log(p if g > 1 else 1 - p)
                if derivatives:
                    precision = weight[row] / (p * (1 - p))
                    for i in range(_N):
                        gradient[i] += precision * (p - (g > 1)) * dr[i]
                        for j in range(_N):
                            information[i, j] += precision * dr[i] * dr[j]

            if g > 1:
                button = w[15] if g == 2 else w[16] if g == 4 else 1.0
                scale, spacing = exp(w[8] - w[9] * log_s) * (11 - d), exp(w[10] * (1 - r))
                growth = scale * (spacing - 1) * button
                s *= 1 + growth
                if derivatives:
                    share, by_spacing = growth / (1 + growth), scale * button * spacing / (1 + growth)
                    for i in range(_N):
                        ds[i] -= share * (w[9] * ds[i] + dd[i] / (11 - d)) + by_spacing * w[10] * dr[i]
                    ds[8] += share
                    ds[9] -= share * log_s
                    ds[10] += by_spacing * (1 - r)
                    if g != 3:
                        ds[15 if g == 2 else 16] += scale * (spacing - 1) / (1 + growth)
            else:
                log_d, log_s1 = log(d), log(s + 1)
                power = exp(w[13] * log_s1)
                left = w[11] * (power - 1) * exp(w[14] * (1 - r) - w[12] * log_d)
                cap = s * exp(-w[17] * w[18])
                if derivatives and left < cap:
                    by_s = power / (power - 1) * w[13] * s / (s + 1)
                    for i in range(_N):
                        ds[i] = by_s * ds[i] - w[12] * dd[i] / d - w[14] * dr[i]
                    ds[11] += 1 / w[11]
                    ds[12] -= log_d
                    ds[13] += power / (power - 1) * log_s1
                    ds[14] += 1 - r
                elif derivatives:
                    ds[17] -= w[18]
                    ds[18] -= w[17]
                s = min(left, cap)

        stepped = d - w[6] * (g - 3) * (10 - d) / 9
        if derivatives:
            for i in range(_N):
                dd[i] *= (1 - w[7]) * (1 + w[6] * (g - 3) / 9)
            dd[4] += w[7]
            dd[5] -= w[7] * 3 * easy_power
            dd[6] -= (1 - w[7]) * (g - 3) * (10 - d) / 9
            dd[7] += easy_difficulty - stepped
        d = w[7] * easy_difficulty + (1 - w[7]) * stepped

        if not 1 <= d <= 10:
            d = min(max(d, 1.0), 10.0)
            dd[:] = 0
        if not MIN_STABILITY <= s <= MAX_STABILITY:
            s = min(max(s, MIN_STABILITY), MAX_STABILITY)
            ds[:] = 0

    return recall, loss, gradient, information

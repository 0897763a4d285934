"""Damped Gauss-Newton within bounds and under a Gaussian prior. It knows nothing of any one model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scheduling.memory.history import Floats

Objective = Callable[[Floats], tuple[float, Floats, Floats]]  # Loss, gradient, Fisher information.

_MAX_STEPS = 40
_SETTLED = 0.02  # In units of summed log loss: far below what the data can tell apart.


@dataclass(frozen=True)
class Prior:
    mean: Floats
    spread: Floats
    lowest: Floats
    highest: Floats


def recency_weights(count: int) -> Floats:
    """The newest target counts four times as much as the oldest, since learners change."""
    return np.asarray(0.25 + 0.75 * np.linspace(0, 1, count) ** 3)


def minimise(objective: Objective, prior: Prior) -> Floats:
    """Minimise the objective plus Σ((x − mean) / spread)², starting from the prior's mean."""
    curvature = np.diag(2 / prior.spread**2)

    def penalised(x: Floats) -> tuple[float, Floats, Floats]:
        loss, gradient, information = objective(x)
        pull = curvature @ (x - prior.mean)
        return loss + float(pull @ (x - prior.mean)) / 2, gradient + pull, information + curvature

    x, damping = prior.mean, 0.1
    loss, gradient, information = penalised(x)
    for _ in range(_MAX_STEPS):
        free = ~(((x <= prior.lowest) & (gradient > 0)) | ((x >= prior.highest) & (gradient < 0)))
        system = information[np.ix_(free, free)]
        step = np.zeros_like(x)
        step[free] = np.linalg.solve(system + damping * np.diag(np.diag(system)), -gradient[free])
        if -gradient @ step < _SETTLED:
            break
        candidate = np.clip(x + step, prior.lowest, prior.highest)
        trial = penalised(candidate)
        if trial[0] < loss:
            x, (loss, gradient, information), damping = candidate, trial, damping / 5
        else:
            damping *= 8
    return x

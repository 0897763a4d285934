"""Fits the weights of any model by damped Gauss-Newton steps, within bounds and with a Gaussian prior."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np

from scheduling.memory.history import Floats, Mask

# An objective maps weights to the loss, its gradient and the Fisher information.
Objective = Callable[[Floats], tuple[float, Floats, Floats]]

_MAX_STEPS = 40
_MIN_RELATIVE_GAIN = (
    1e-4  # Fitting stops when the next step is predicted to reduce the loss by less than this share.
)
_DIFFERENCE_STEP = 1e-7
_P_LIMIT = 1e-7


class Weight(NamedTuple):
    """The default value, the bounds and the prior of one model weight."""

    default: float
    lowest: float = -inf
    highest: float = inf
    spread: float = 1.0  # Moving this far from the default costs as much as one unit of log loss.
    # If this is set, the weight's logarithm is fitted, and `spread` applies to the logarithm.
    log_scale: bool = False


class Recency(NamedTuple):
    """Weights the targets in the loss by their order in time, because learners change.

    The sample weight rises from `oldest` to `newest` along a curve with the exponent `power`.
    """

    oldest: float = 1.0
    newest: float = 1.0
    power: float = 1.0

    def sample_weights(self, count: int) -> Floats:
        return np.asarray(self.oldest + (self.newest - self.oldest) * np.linspace(0, 1, count) ** self.power)


class Block(NamedTuple):
    features: Any
    recalled: Mask
    sample_weights: Floats


def finite_difference_objective(
    formula: Callable[[Floats, Any], Floats], blocks: Sequence[Block]
) -> Objective:
    """Return an objective for the log loss of `formula`, with derivatives by finite differences.

    A single call of `formula` evaluates the given weights and, for each weight, a copy in which that weight
    is slightly increased.
    """

    def objective(w: Floats) -> tuple[float, Floats, Floats]:
        trials = w[:, None] + _DIFFERENCE_STEP * np.eye(len(w), len(w) + 1, 1)
        loss, gradient, information = 0.0, np.zeros(len(w)), np.zeros((len(w), len(w)))
        for features, recalled, sample_weights in blocks:
            counted = sample_weights > 0
            # An extreme step can give NaN, and `minimise` then rejects the step.
            with np.errstate(all="ignore"):
                recall = formula(trials[:, :, None], features)[:, counted].clip(_P_LIMIT, 1 - _P_LIMIT)
            p, y, u = recall[0], recalled[counted], sample_weights[counted]
            slopes = (recall[1:] - p) / _DIFFERENCE_STEP
            scaled = slopes * (u / (p * (1 - p)))
            loss -= float(u @ np.log(np.where(y, p, 1 - p)))
            gradient += scaled @ (p - y)
            information += scaled @ slopes.T
        return loss, gradient, information

    return objective


def minimise(objective: Objective, weights: Sequence[Weight], start: Sequence[float]) -> Floats:
    """Return the weights that minimise the objective plus Σ((weight − default) / spread)²."""
    default, lowest, highest, spread, log_scale = map(np.array, zip(*weights, strict=True))
    mean, lowest, highest, x = (
        np.log(values, out=np.array(values, float), where=log_scale)
        for values in (default, lowest, highest, start)
    )
    curvature = np.diag(2 / spread**2)

    def weights_at(x: Floats) -> Floats:
        return np.exp(x, out=x.copy(), where=log_scale)

    def penalised(x: Floats) -> tuple[float, Floats, Floats]:
        loss, gradient, information = objective(w := weights_at(x))
        chain, prior_gradient = np.where(log_scale, w, 1.0), curvature @ (x - mean)
        return (
            loss + float(prior_gradient @ (x - mean)) / 2,
            gradient * chain + prior_gradient,
            information * np.outer(chain, chain) + curvature,
        )

    damping = 0.1
    loss, gradient, information = penalised(x)
    for _ in range(_MAX_STEPS):
        damped = information + damping * np.diag(np.diag(information))
        step = _bounded_step(gradient, damped, lowest - x, highest - x)
        predicted_gain = -gradient @ step - step @ information @ step / 2
        if predicted_gain < _MIN_RELATIVE_GAIN * max(loss, 10):
            break
        trial = penalised(x + step)
        gain_ratio = (loss - trial[0]) / predicted_gain
        if gain_ratio > 0:
            x, (loss, gradient, information) = x + step, trial
        damping *= 1 / 4 if gain_ratio > 0.6 else 1 if gain_ratio > 0.25 else 3 if gain_ratio > 0 else 8
    return weights_at(x)


def _bounded_step(gradient: Floats, curvature: Floats, least: Floats, most: Floats) -> Floats:
    """Return the Newton step, limited to the range from `least` to `most`.

    A component that would cross its bound is fixed at the bound, and the other components are solved again.
    """
    step, free = np.zeros_like(gradient), ~(((least >= 0) & (gradient > 0)) | ((most <= 0) & (gradient < 0)))
    while True:
        free_gradient = gradient + curvature @ np.where(free, 0, step)
        step[free] = np.linalg.solve(curvature[free][:, free], -free_gradient[free])
        if not (crossed := (step < least) | (step > most)).any():
            return step
        step, free = step.clip(least, most), free & ~crossed

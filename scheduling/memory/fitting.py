"""Damped Gauss-Newton within bounds and under a Gaussian prior. It knows nothing of any one model."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np

from scheduling.memory.history import Floats, History, Mask

Objective = Callable[[Floats], tuple[float, Floats, Floats]]  # Loss, gradient, Fisher information.

_MAX_STEPS = 40
_SETTLED = 1e-4  # A step that promises less than this share of the loss is not worth taking.
_NUDGE = 1e-7
_P_LIMIT = 1e-7


class Weight(NamedTuple):
    default: float
    lowest: float = -inf
    highest: float = inf
    spread: float = 1.0  # Moving this far from the default costs as much as one unit of log loss.
    logged: bool = False  # Fitted as its logarithm, to which `spread` then refers.


def first_stabilities(*defaults: float, lowest: float) -> list[Weight]:
    """They span five orders of magnitude among learners."""
    return [Weight(default, lowest, 100.0, 1.5, logged=True) for default in defaults]


def with_rising_first_stabilities(w: Floats, history: History) -> Floats:
    """A better first rating may not mean a weaker memory. The better-attested value has its way."""
    w, counts = w.copy(), np.bincount(history.rating[history.is_first], minlength=5)[1:]
    for index in np.argsort(-counts, kind="stable"):
        w[:index] = np.minimum(w[:index], w[index])
        w[index:4] = np.maximum(w[index:4], w[index])
    return w


class Recency(NamedTuple):
    """How much each target counts, from `oldest` up to `newest`, since learners change."""

    oldest: float = 1.0
    newest: float = 1.0
    power: float = 1.0

    def emphasis(self, count: int) -> Floats:
        return np.asarray(self.oldest + (self.newest - self.oldest) * np.linspace(0, 1, count) ** self.power)


class Block(NamedTuple):
    features: Any
    recalled: Mask
    emphasis: Floats


def by_differences(formula: Callable[[Floats, Any], Floats], blocks: Sequence[Block]) -> Objective:
    """The log loss of any formula. One call tries the weights as they are, and with each one nudged."""

    def objective(w: Floats) -> tuple[float, Floats, Floats]:
        trials = w[:, None] + _NUDGE * np.eye(len(w), len(w) + 1, 1)
        loss, gradient, information = 0.0, np.zeros(len(w)), np.zeros((len(w), len(w)))
        for features, recalled, emphasis in blocks:
            counted = emphasis > 0
            with np.errstate(all="ignore"):  # A wild trial step ends in NaN, and is refused.
                recall = formula(trials[:, :, None], features)[:, counted].clip(_P_LIMIT, 1 - _P_LIMIT)
            p, y, u = recall[0], recalled[counted], emphasis[counted]
            slopes = (recall[1:] - p) / _NUDGE
            scaled = slopes * (u / (p * (1 - p)))
            loss -= float(u @ np.log(np.where(y, p, 1 - p)))
            gradient += scaled @ (p - y)
            information += scaled @ slopes.T
        return loss, gradient, information

    return objective


def minimise(objective: Objective, weights: Sequence[Weight], start: Sequence[float]) -> Floats:
    """The weights that minimise the objective plus Σ((weight − default) / spread)²."""
    default, lowest, highest, spread, logged = map(np.array, zip(*weights, strict=True))
    mean, lowest, highest, x = (
        np.log(values, out=np.array(values, float), where=logged)
        for values in (default, lowest, highest, start)
    )
    curvature = np.diag(2 / spread**2)

    def weights_at(x: Floats) -> Floats:
        return np.exp(x, out=x.copy(), where=logged)

    def penalised(x: Floats) -> tuple[float, Floats, Floats]:
        loss, gradient, information = objective(w := weights_at(x))
        chain, pull = np.where(logged, w, 1.0), curvature @ (x - mean)
        return (
            loss + float(pull @ (x - mean)) / 2,
            gradient * chain + pull,
            information * np.outer(chain, chain) + curvature,
        )

    damping = 0.1
    loss, gradient, information = penalised(x)
    for _ in range(_MAX_STEPS):
        damped = information + damping * np.diag(np.diag(information))
        step = _bounded_step(gradient, damped, lowest - x, highest - x)
        promised = -gradient @ step - step @ information @ step / 2
        if promised < _SETTLED * max(loss, 10):
            break
        trial = penalised(x + step)
        kept = (loss - trial[0]) / promised
        if kept > 0:
            x, (loss, gradient, information) = x + step, trial
        damping *= 1 / 4 if kept > 0.6 else 1 if kept > 0.25 else 3 if kept > 0 else 8
    return weights_at(x)


def _bounded_step(gradient: Floats, curvature: Floats, least: Floats, most: Floats) -> Floats:
    """Newton's step. What would cross a bound stops there, and the rest is solved again without it."""
    step, free = np.zeros_like(gradient), ~(((least >= 0) & (gradient > 0)) | ((most <= 0) & (gradient < 0)))
    while True:
        pull = gradient + curvature @ np.where(free, 0, step)
        step[free] = np.linalg.solve(curvature[free][:, free], -pull[free])
        if not (crossed := (step < least) | (step > most)).any():
            return step
        step, free = step.clip(least, most), free & ~crossed

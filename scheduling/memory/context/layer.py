"""Bayesian logistic regression, one outcome at a time. A layer is a matrix whose first row is the mean of
the coefficients, and whose other rows are their covariance."""

from math import exp, pi, sqrt

import numpy as np

from scheduling.memory.history import Floats

_DRIFT = 1e-6  # Added to each variance at each outcome, since learners change.


def new_layer(mean: Floats, variance: Floats) -> Floats:
    return np.vstack([mean, np.diag(variance)])


def log_odds(layer: Floats, base: float, features: Floats) -> float:
    """Drawn towards even odds as far as the coefficients are still in doubt."""
    doubt = features @ (layer[1:] @ features)
    return float((base + layer[0] @ features) / sqrt(1 + pi / 8 * doubt))


def learn(layer: Floats, base: float, features: Floats, recalled: bool) -> None:
    expected = 1 / (1 + exp(-min(max(base + layer[0] @ features, -30.0), 30.0)))
    spread, information = layer[1:] @ features, expected * (1 - expected)
    gain = 1 / (1 + information * (features @ spread))
    layer[0] += (recalled - expected) * gain * spread
    layer[1:] -= np.outer(information * gain * spread, spread)
    for index in range(len(features)):
        layer[1 + index, index] += _DRIFT * (layer[1 + index, index] > 0)

"""Bayesian logistic regression that is updated after every outcome.

The posterior is stored as one matrix. Its first row is the mean of the coefficients, and its other rows are
their covariance.
"""

from math import exp, pi, sqrt

import numpy as np

from scheduling.memory.history import Floats

# Each outcome adds this to every non-zero variance, so that the coefficients can follow a learner who changes
# over time.
_DRIFT = 3e-7


def new_posterior(mean: Floats, variance: Floats) -> Floats:
    return np.vstack([mean, np.diag(variance)])


def log_odds(posterior: Floats, base: float, features: Floats) -> float:
    """Return the predicted log odds, shrunk towards 0 by the uncertainty of the coefficients."""
    variance = features @ (posterior[1:] @ features)
    return float((base + posterior[0] @ features) / sqrt(1 + pi / 8 * variance))


def learn(posterior: Floats, base: float, features: Floats, recalled: bool) -> None:
    expected = 1 / (1 + exp(-min(max(base + posterior[0] @ features, -30.0), 30.0)))
    direction, information = posterior[1:] @ features, expected * (1 - expected)
    gain = 1 / (1 + information * (features @ direction))
    posterior[0] += (recalled - expected) * gain * direction
    posterior[1:] -= np.outer(information * gain * direction, direction)
    for index in range(len(features)):
        posterior[1 + index, index] += _DRIFT * (posterior[1 + index, index] > 0)

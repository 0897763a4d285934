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
    products = posterior @ features
    return float((base + products[0]) / sqrt(1 + pi / 8 * (features @ products[1:])))


def learn(posterior: Floats, base: float, features: Floats, recalled: bool) -> None:
    products = posterior @ features
    expected = 1 / (1 + exp(-min(max(base + products[0], -30.0), 30.0)))
    direction, information = products[1:].copy(), expected * (1 - expected)
    gain = 1 / (1 + information * (features @ direction))
    factors = -information * gain * products
    factors[0] = (recalled - expected) * gain
    add_outer_product(posterior, factors, direction)
    variances = posterior.reshape(-1)[len(features) :: len(features) + 1]
    variances += _DRIFT * (variances > 0)


def add_outer_product(matrix: Floats, column: Floats, row: Floats) -> None:
    """`kernel` compiles a loop in place of this, which needs no temporary matrix."""
    matrix += np.outer(column, row)

"""Bias-corrected and accelerated (BCa) bootstrap confidence intervals for weighted means."""

from statistics import NormalDist

import numpy as np

from scheduling.memory.history import Floats

CONFIDENCE = 0.99
_RESAMPLES, _AT_A_TIME, _SEED = 9999, 1111, 42
_normal_share, _normal_quantile = np.vectorize(NormalDist().cdf), np.vectorize(NormalDist().inv_cdf)


def mean_intervals(values: Floats, weights: Floats) -> Floats:
    """Return the lower and upper confidence limit of the weighted mean of each column of `values`.

    Rows are resampled together with their weights. SciPy's `bootstrap` gives the same result but takes
    minutes for a thousand learners, whereas this function handles all columns in one matrix product.
    """
    count, weighted = len(values), values * weights[:, None]
    random, mean = np.random.default_rng(_SEED), weighted.sum(axis=0) / weights.sum()
    resampled = np.empty((_RESAMPLES, values.shape[1]))
    for part in np.split(resampled, _RESAMPLES // _AT_A_TIME):
        draws = random.integers(count, size=(_AT_A_TIME, count)) + count * np.arange(_AT_A_TIME)[:, None]
        times = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
        part[:] = times @ weighted / (times @ weights)[:, None]
    below = ((resampled < mean - 1e-12).mean(axis=0) + (resampled <= mean + 1e-12).mean(axis=0)) / 2
    bias = _normal_quantile(below.clip(1e-4, 1 - 1e-4))

    left_out = (weighted.sum(axis=0) - weighted) / (weights.sum() - weights)[:, None]
    influence = left_out.mean(axis=0) - left_out
    acceleration = (influence**3).sum(axis=0) / (6 * (influence**2).sum(axis=0) ** 1.5 + 1e-300)

    z = bias + _normal_quantile(np.array([[1 - CONFIDENCE], [1 + CONFIDENCE]]) / 2)
    shares = _normal_share(bias + z / (1 - acceleration * z))
    return np.array([np.quantile(*pair) for pair in zip(resampled.T, shares.T, strict=True)])

"""Scores of predicted recall, defined as in the open-spaced-repetition benchmark."""

import numpy as np

from scheduling.memory.history import Floats, Ints, Mask

_EPSILON = float(np.finfo(np.float64).eps)


def losses(recalled: Mask, predicted: Floats) -> Floats:
    p = np.clip(predicted, _EPSILON, 1 - _EPSILON)
    return np.asarray(-np.log(np.where(recalled, p, 1 - p)))


def log_loss(recalled: Mask, predicted: Floats) -> float:
    return float(losses(recalled, predicted).mean())


def auc(recalled: Mask, predicted: Floats) -> float | None:
    """The chance that a recalled card was given higher odds than a forgotten one. None without both."""
    passes, fails = predicted[recalled], np.sort(predicted[~recalled])
    if not len(passes) or not len(fails):
        return None
    below, not_above = np.searchsorted(fails, passes, "left"), np.searchsorted(fails, passes, "right")
    return float((below + not_above).mean() / 2 / len(fails))


def rmse_bins(recalled: Mask, predicted: Floats, *, elapsed_days: Ints, number: Ints, lapses: Ints) -> float:
    """The error of mean recall among reviews alike in delay, review number and lapses."""
    key = (_band(elapsed_days, 3.62) * 100 + _band(number, 1.89)) * 100 + _band(lapses, 1.73)
    _, bins = np.unique(key, return_inverse=True)
    error_sums = np.bincount(bins, recalled - predicted)
    return float(np.sqrt((error_sums**2 / np.bincount(bins)).sum() / len(bins)))


def _band(values: Ints, base: float) -> Ints:
    """0 for zero, then bands that widen by `base`."""
    bands = 1 + np.floor(np.log(np.maximum(values, 1)) / np.log(base))
    return np.where(values > 0, bands, 0).astype(np.int64)

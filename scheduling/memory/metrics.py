"""Metrics for predicted recall, defined as in the open-spaced-repetition benchmark."""

import numpy as np

from scheduling.memory.history import Floats, History, Ints, Mask

_EPSILON = float(np.finfo(np.float64).eps)


def losses(recalled: Mask, predicted: Floats) -> Floats:
    p = np.clip(predicted, _EPSILON, 1 - _EPSILON)
    return np.asarray(-np.log(np.where(recalled, p, 1 - p)))


def log_loss(recalled: Mask, predicted: Floats) -> float:
    return float(losses(recalled, predicted).mean())


def auc(recalled: Mask, predicted: Floats) -> float | None:
    """Return the probability that a recalled card had a higher prediction than a forgotten one.

    Return None unless both outcomes occur.
    """
    passes, fails = predicted[recalled], np.sort(predicted[~recalled])
    if not len(passes) or not len(fails):
        return None
    below, not_above = np.searchsorted(fails, passes, "left"), np.searchsorted(fails, passes, "right")
    return float((below + not_above).mean() / 2 / len(fails))


def rmse_bins(recalled: Mask, predicted: Floats, *, elapsed_days: Ints, number: Ints, lapses: Ints) -> float:
    """Return the root mean square difference between actual and predicted recall over bins of reviews.

    A bin holds reviews with similar elapsed days, review number and number of lapses.
    """
    key = (_log_bin(elapsed_days, 3.62) * 100 + _log_bin(number, 1.89)) * 100 + _log_bin(lapses, 1.73)
    _, bins = np.unique(key, return_inverse=True)
    error_sums = np.bincount(bins, recalled - predicted)
    return float(np.sqrt((error_sums**2 / np.bincount(bins)).sum() / len(bins)))


def rmse_bins_of(history: History, rows: Ints, predicted: Floats) -> float:
    """Return `rmse_bins` for some rows of a history. As in the benchmark, same-day answers do not count."""
    waited = history.elapsed_days > 0
    return rmse_bins(
        history.recalled[rows],
        predicted,
        elapsed_days=history.elapsed_days[rows],
        number=history.count_before(waited)[rows] + 2,
        lapses=history.count_before(waited & ~history.recalled)[rows],
    )


def _log_bin(values: Ints, base: float) -> Ints:
    """Return each value's bin number. Zero has bin 0, and each later bin is `base` times wider."""
    bins = 1 + np.floor(np.log(np.maximum(values, 1)) / np.log(base))
    return np.where(values > 0, bins, 0).astype(np.int64)

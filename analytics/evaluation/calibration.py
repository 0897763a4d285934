"""Measures how well predicted recall agrees with actual recall."""

from dataclasses import dataclass

import numpy as np

from scheduling.memory import metrics
from scheduling.memory.history import Floats, History, Ints, Mask

_MAX_BINS = 12
_MIN_PER_BIN = 100
_Z_95 = 1.959964


@dataclass(frozen=True)
class Bin:
    n: int
    predicted: float
    actual: float
    low: float  # `low` and `high` are the 95% confidence interval of `actual`.
    high: float


@dataclass(frozen=True)
class Calibration:
    n: int
    predicted: float | None = None
    actual: float | None = None
    log_loss: float | None = None
    rmse_bins: float | None = None
    auc: float | None = None
    bins: tuple[Bin, ...] = ()


def calibrate(history: History, rows: Ints, predicted: Floats) -> Calibration:
    """Return the metrics and reliability bins of the predictions for some rows of a history."""
    if not len(rows):
        return Calibration(0)
    recalled = history.recalled[rows]
    return Calibration(
        n=len(rows),
        predicted=float(predicted.mean()),
        actual=float(recalled.mean()),
        log_loss=metrics.log_loss(recalled, predicted),
        rmse_bins=metrics.rmse_bins_of(history, rows, predicted),
        auc=metrics.auc(recalled, predicted),
        bins=reliability_bins(recalled, predicted),
    )


def reliability_bins(recalled: Mask, predicted: Floats) -> tuple[Bin, ...]:
    """Group the reviews by predicted recall into bins that hold about equally many reviews.

    Bins of equal width would be mostly empty, because most predictions are near the desired retention. Equal
    predictions always share a bin.
    """
    count = min(max(len(predicted) // _MIN_PER_BIN, 1), _MAX_BINS)
    index = np.zeros(len(predicted), np.int8)
    # `np.quantile` is faster if the values are sorted first.
    for edge in np.quantile(np.sort(predicted), np.arange(1, count) / count):
        index += predicted >= edge
    groups = np.split(np.argsort(index, kind="stable"), np.cumsum(np.bincount(index)))
    return tuple(bin_of(recalled[rows], predicted[rows]) for rows in groups if len(rows))


def bin_of(recalled: Mask, predicted: Floats) -> Bin:
    n, passed = len(recalled), int(recalled.sum())
    return Bin(n, float(predicted.mean()), passed / n, *wilson_interval(passed, n))


def wilson_interval(passed: int, n: int) -> tuple[float, float]:
    centre = (passed + _Z_95**2 / 2) / (n + _Z_95**2)
    half_width = _Z_95 * (passed * (n - passed) / n + _Z_95**2 / 4) ** 0.5 / (n + _Z_95**2)
    return max(0.0, centre - half_width), min(1.0, centre + half_width)

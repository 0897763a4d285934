"""Fits FSRS-6 by the recipe of Anki's optimiser.

The recipe takes a few small steps from the default weights, and more steps for a longer history. It predicts
less well than a full fit, but stays near the defaults where the history says little.
"""

from math import cos, pi

import numpy as np

from scheduling.memory.history import Floats, History, Ints
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import MIN_STABILITY, Fsrs6
from scheduling.memory.outliers import outlier_rows

_DEFAULTS = np.array(Fsrs6().w)
_LOWEST, _HIGHEST = np.array([(each.lowest, each.highest) for each in Fsrs6.weights]).T
_SPREADS = np.array([6.43, 9.66, 17.58, 27.85, *(each.spread for each in Fsrs6.weights[4:])])
_MIN_TARGETS, _MIN_TARGETS_TO_TRAIN = 8, 64
_BATCH_SIZE, _EPOCHS, _LEARNING_RATE = 512, 5, 0.04
_STABILITY_GRID = np.geomspace(MIN_STABILITY, 100, 1000)
# Each row, multiplied by the logarithms of the four first stabilities, is about 0 for most learners.
_USUAL_RELATIONS = np.array([[0.41, -1, 0.59, 0], [0, 0.46, -1, 0.54]])


def fit_like_anki(history: History) -> Fsrs6:
    history = history.without_context().select(~outlier_rows(history, drops_longer_first=False))
    targets, w = history.targets, _DEFAULTS.copy()
    if len(targets) < _MIN_TARGETS:
        return Fsrs6()
    firsts = targets[history.count_before(history.elapsed_days > 0)[targets] == 0]
    first_rating = history.rating[history.first_row[firsts]] - 1
    counts = np.bincount(first_rating, minlength=4)
    for index in np.flatnonzero(counts):
        w[index] = _first_stability(history, firsts[first_rating == index], w[index])
    w[:4] = _completed(w[:4], counts)
    if len(targets) >= _MIN_TARGETS_TO_TRAIN and len(targets) > len(firsts):
        w = _trained(history, w)
        w[:4] = _completed(w[:4], counts)
    return Fsrs6(tuple(w.round(4).tolist()))


def _first_stability(history: History, rows: Ints, default: float) -> float:
    """Return the stability that best predicts `rows`, which are the first reviews after one first rating."""
    days, group, sizes = np.unique(history.elapsed_days[rows], return_inverse=True, return_counts=True)
    overall = history.recalled[history.targets].mean()
    passed = (np.bincount(group, history.recalled[rows]) + overall) / (sizes + 1)
    recall = Fsrs6().recall(Memory(_STABILITY_GRID[:, None], 0), days)
    loss = -(passed * np.log(recall) + (1 - passed) * np.log1p(-recall)) @ sizes
    return float(_STABILITY_GRID[np.argmin(loss + abs(_STABILITY_GRID - default) / 16)])


def _completed(stabilities: Floats, counts: Ints) -> Floats:
    """Put the first stabilities in rising order, and estimate those of the ratings that were never used."""
    found, known = stabilities.copy(), counts > 0
    for low, high in ((0, 1), (1, 2), (2, 3), (0, 2), (1, 3), (0, 3)):
        if known[low] and known[high] and found[low] > found[high]:
            found[low] = found[high] = found[low if counts[low] > counts[high] else high]
    if known.sum() == 1:
        found = _DEFAULTS[:4] * (found / _DEFAULTS[:4])[known]
    elif not known.all():
        relations = _USUAL_RELATIONS[[0, 1] if known.sum() == 2 else [int(known[:2].all())]]
        logs = np.linalg.solve(relations[:, ~known], -relations[:, known] @ np.log(found[known]))
        found[~known] = np.exp(logs)
    return found.clip(MIN_STABILITY, 100)


def _trained(history: History, start: Floats) -> Floats:
    """Run Adam on batches of whole cards, with a learning rate that falls to 0."""
    sample_weights, count = np.zeros(len(history)), len(history.targets)
    sample_weights[history.targets] = Fsrs6.recency.sample_weights(count) / Fsrs6.recency.newest
    batches = [
        (
            Fsrs6.objective(history.select(rows), sample_weights[rows]),
            (sample_weights[rows] > 0).sum() / count,
        )
        for rows in history.blocks(_BATCH_SIZE, counted=sample_weights > 0)
    ]
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(batches)) for _ in range(_EPOCHS)])
    w, mean, square = start, np.zeros_like(start), np.zeros_like(start)
    for step, index in enumerate(order):
        objective, share = batches[index]
        gradient = objective(w)[1] + 2 * share * (w - start) / _SPREADS**2
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        direction = mean / (1 - 0.9 ** (step + 1)) / (np.sqrt(square / (1 - 0.999 ** (step + 1))) + 1e-8)
        w = (w - _LEARNING_RATE * (1 + cos(pi * step / len(order))) / 2 * direction).clip(_LOWEST, _HIGHEST)
    return w

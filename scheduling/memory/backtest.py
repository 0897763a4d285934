"""Out-of-sample predictions for a history that is already there."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scheduling.memory.fsrs6 import Fsrs6
from scheduling.memory.fsrs6_fitting import fit, predict
from scheduling.memory.history import Floats, History, Ints
from scheduling.memory.split import time_split


@dataclass(frozen=True)
class HeldOut:
    rows: Ints
    fitted: Floats  # Each from weights fitted on earlier reviews only.
    default: Floats


def backtest(history: History, on_fold: Callable[[int], None] = lambda number: None) -> HeldOut:
    folds = time_split(history.targets)
    predictions = []
    for number, fold in enumerate(folds):
        on_fold(number)
        predictions.append(predict(fit(history, fold.train), history)[fold.test])
    rows = np.concatenate([fold.test for fold in folds])
    return HeldOut(rows, np.concatenate(predictions), predict(Fsrs6(), history)[rows])

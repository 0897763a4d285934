"""Makes out-of-sample predictions for a recorded review history."""

from collections.abc import Callable
from itertools import groupby
from operator import itemgetter

import numpy as np

from scheduling.memory.history import Floats, History
from scheduling.memory.model import Model, Training
from scheduling.memory.split import time_split


class Backtester:
    """Predicts the same history rows, `rows`, with any model.

    Each test block is predicted with weights that were fitted only on the answers before that block.
    """

    def __init__(self, history: History) -> None:
        self.history, self._folds = history, time_split(history.targets)
        self.rows = np.concatenate([fold.test for fold in self._folds])
        self.trainings: list[Training] = []
        for fold in self._folds:
            earlier = self.trainings[-1] if self.trainings else None
            self.trainings.append(self._new_training(earlier, fold.train[-1]))

    def _new_training(self, earlier: Training | None, last_row: int) -> Training:
        """Return the `Training` of one fold. A subclass can override this to give its models more data."""
        return Training(self.history, earlier, last_row)

    def predict(self, kind: type[Model], on_progress: Callable[[float], None] = lambda done: None) -> Floats:
        """Return the predicted recall for each of `rows`. `on_progress` gets the share of folds done."""
        models: list[Model] = []
        for training in self.trainings:
            on_progress(len(models) / len(self._folds) / 2)
            models.append(training.fit(kind))
            training.free_memory()
        parts: list[Floats] = []
        # A model that is not fitted to the learner is the same in every fold, and predicts only once.
        for model, pairs in groupby(zip(models, self._folds, strict=True), itemgetter(0)):
            on_progress((1 + len(parts) / len(self._folds)) / 2)
            parts.append(model.predict_rows(self.history, np.concatenate([fold.test for _, fold in pairs])))
        return np.concatenate(parts)

"""Makes out-of-sample predictions for a recorded review history."""

from collections.abc import Callable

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
            self.trainings.append(self._new_training(history.through(fold.train[-1]), earlier))

    def _new_training(self, history: History, earlier: Training | None) -> Training:
        """Return the `Training` of one fold. A subclass can override this to give its models more data."""
        return Training(history, earlier)

    def predict(self, kind: type[Model], on_progress: Callable[[float], None] = lambda done: None) -> Floats:
        """Return the predicted recall for each of `rows`. `on_progress` gets the share of folds done."""
        parts: list[Floats] = []
        previous_model = None
        for fold, training in zip(self._folds, self.trainings, strict=True):
            on_progress(len(parts) / len(self._folds))
            if (model := training.fit(kind)) != previous_model:
                previous_model, predicted = model, model.predict(self.history)
            parts.append(predicted[fold.test])
        return np.concatenate(parts)

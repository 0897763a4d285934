from typing import Self

import numpy as np

from scheduling.memory.history import Floats, History
from scheduling.memory.model import Model, Training


class Avg(Model):
    name, title = "avg", "AVG"
    idea = "Always predicts the share remembered so far. A useful model must do better."

    @classmethod
    def fit(cls, training: Training) -> Self:
        history = training.history
        return cls((float(history.recalled[history.targets].mean()),))

    def formula(self, history: History) -> Floats:
        return np.full(len(history), self.w[0])

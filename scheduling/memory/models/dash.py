import numpy as np

from scheduling.memory.fitting import Weight
from scheduling.memory.history import Floats, History
from scheduling.memory.maths import Number, sigmoid, weighted_sum
from scheduling.memory.model import Model, lookbacks

_WINDOWS_DAYS = (1, 7, 30, np.inf)


class Dash(Model):
    name, title = "dash", "DASH"
    idea = "Counts a card’s reviews and right answers in the last day, week and month, and in all."
    weights = tuple(map(Weight, (0.2024, 0.5967, 0.1255, 0.6039, -0.1485, 0.572, 0.0933, 0.4801, 0.787)))
    fading_days: tuple[float, ...] = (np.inf,) * 4

    @classmethod
    def features(cls, history: History) -> Floats:
        counts = np.zeros((8, len(history)))
        for rows, earlier, age in lookbacks(history):
            for index, (window, fading) in enumerate(zip(_WINDOWS_DAYS, cls.fading_days, strict=True)):
                counted = (age <= window) * np.exp(-age / fading)
                counts[2 * index, rows] = counted.sum(axis=1)
                counts[2 * index + 1, rows] = (counted * history.recalled[earlier]).sum(axis=1)
        return np.log1p(counts)

    def formula(self, features: Floats) -> Number:
        return sigmoid(weighted_sum(self.w, [*features, 1]))

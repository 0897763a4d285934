import numpy as np

from scheduling.memory.history import Floats, History
from scheduling.memory.maths import sigmoid
from scheduling.memory.model import Model


class MovingAvg(Model):
    name, title = "moving-avg", "MOVING-AVG"
    idea = "Follows how the last few reviews went, whatever the card."
    at_review_time = True

    def predict(self, history: History) -> Floats:
        recall, level = np.full(len(history), np.nan), 1.2
        for row, recalled in zip(history.targets, history.recalled[history.targets].tolist(), strict=True):
            recall[row] = expected = sigmoid(level)
            level += 0.3 * (recalled - expected)
        return recall

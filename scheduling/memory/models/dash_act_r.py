import numpy as np

from scheduling.memory.fitting import Weight
from scheduling.memory.history import History
from scheduling.memory.maths import Number, sigmoid
from scheduling.memory.model import Lookback, Model, lookbacks


class DashActR(Model):
    name, title = "dash-act-r", "DASH[ACT-R]"
    idea = "Adds up a card’s past reviews. Older ones count less."
    weights = (Weight(1.4164, 0.001), Weight(0.516, 0.001), Weight(-0.0564), Weight(1.9223), Weight(1.0549))

    @classmethod
    def features(cls, history: History) -> tuple[History, list[Lookback]]:
        return history, lookbacks(history)

    def formula(self, features: tuple[History, list[Lookback]]) -> Number:
        (history, past), w = features, self.w
        decay, of_lapse, of_pass = (np.expand_dims(each, -1) for each in w[1:4])
        strength = self._table(len(history), 0.0)
        for rows, earlier, age in past:
            strength[..., rows] = (age**-decay * np.where(history.recalled[earlier], of_pass, of_lapse)).sum(
                -1
            )
        return sigmoid(w[0] * np.log1p(np.maximum(strength, 0)) + w[4])

import numpy as np

from core.basics.days import DAY_S
from scheduling.memory.fitting import Weight
from scheduling.memory.history import History
from scheduling.memory.maths import Number, sigmoid
from scheduling.memory.model import Lookback, Model, lookbacks


class ActR(Model):
    name, title = "act-r", "ACT-R"
    idea = "Uses only the times of past reviews, and not which button was pressed."
    weights = (
        Weight(0.176786766570677, 0.001, 1),
        Weight(0.216967308403809, 0.001, 1),
        Weight(0.254893976981164, 0.001, 1),
        Weight(-0.704205679427144, highest=-0.001),
        Weight(0.025, 0.001, 1, spread=3, log_scale=True),
    )

    @classmethod
    def features(cls, history: History) -> tuple[int, list[Lookback]]:
        return len(history), lookbacks(history)

    def formula(self, features: tuple[int, list[Lookback]]) -> Number:
        (count, past), w = features, self.w
        least_decay, decay_growth, _, _, time_scale = (np.expand_dims(each, -1) for each in w)
        activation = self._table(count, 0.0)
        for rows, earlier, age in past:
            decay = least_decay + decay_growth * activation[..., earlier]
            activation[..., rows] = (np.maximum(1, DAY_S * time_scale * age) ** -decay).sum(-1)
        return sigmoid((np.log(np.maximum(activation, 1e-300)) - w[3]) / w[2])

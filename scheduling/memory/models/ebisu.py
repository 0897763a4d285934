from typing import NamedTuple

import numpy as np

from scheduling.memory.maths import Number, exp, maximum, where
from scheduling.memory.model import CardModel

_SHORTEST_DAYS = 0.001


class Memory(NamedTuple):
    """Recall after `half_life` days is distributed as Beta(shape, shape)."""

    shape: Number
    half_life: Number


class Ebisu(CardModel[Memory]):
    name, title = "ebisu-v2", "Ebisu v2"
    idea = "Estimates how soon each card is half forgotten, and how sure that estimate is."

    def first_memory(self, rating: Number) -> Memory:
        prior = Memory(0.2, 512.0)
        return self.updated(prior, rating, 0, self.recall(prior, 0))

    def recall(self, memory: Memory, days: Number) -> Number:
        return _moment(memory, maximum(days, _SHORTEST_DAYS) / memory.half_life)

    def updated(self, memory: Memory, rating: Number, days: Number, recall: Number) -> Memory:
        delay = maximum(days, _SHORTEST_DAYS) / memory.half_life

        def posterior(power: Number) -> Number:
            joint = _moment(memory, delay + power)
            return where(rating > 1, joint / recall, (_moment(memory, power) - joint) / (1 - recall))

        log_scale = np.zeros(np.shape(rating))
        for halving in range(40):  # Bisection finds the power at which the posterior mean is 0.5.
            log_scale = log_scale + where(posterior(exp(log_scale)) > 0.5, 8.0, -8.0) / 2**halving
        variance = maximum(posterior(2 * exp(log_scale)) - 0.25, 1e-9)
        return Memory((1 / (4 * variance) - 1) / 2, exp(log_scale) * memory.half_life)


def _moment(memory: Memory, power: Number) -> Number:
    from scipy.special import betaln  # Web processes list this model, and do without SciPy.

    return exp(betaln(memory.shape + power, memory.shape) - betaln(memory.shape, memory.shape))

"""A memory model that uses only access times, for material that is opened but never graded."""

from typing import NamedTuple

import numpy as np

from core.basics.days import DAY_MS
from scheduling.memory.history import Floats, History
from scheduling.memory.maths import Number, maximum, minimum
from scheduling.memory.model import Model

FACTOR, DECAY = 19 / 81, 0.5
MAX_STABILITY = 365.0


class Rule(NamedTuple):
    initial_stability: float = 10.0
    factor: float = 0.95
    floor: float = 1.0
    cycle_days: float = 7.0


def recall(stability: Number, days: Number) -> Number:
    return (1 + FACTOR * days / stability) ** -DECAY


def after_access(stability: Number, days: Number) -> Number:
    return minimum(MAX_STABILITY, stability * (1 + 0.1 * (1 - recall(stability, days))))


def downscaled(stability: Number, factor: Number, floor: float) -> Number:
    """Return `stability` times `factor`, but at least `floor`. A stability below `floor` stays unchanged."""
    return minimum(stability, maximum(stability * factor, floor))


class Implicit(Model):
    """Scores the rule on graded reviews by counting every answer, including Again, as an access.

    The downscale cycles are a week long and start at the learner's first answer.
    """

    name, title = "implicit", "Implicit access"
    idea = "The rule for reading decks. It knows when a card was opened, but not whether you remembered it."

    def predict(self, history: History) -> Floats:
        rule, predicted = Rule(), np.full(len(history), np.nan)
        cycle = (history.at_ms - history.at_ms.min()) // (rule.cycle_days * DAY_MS)
        first, *later = history.steps()
        stability = np.full(len(first), rule.initial_stability)
        for rows in later:
            idle_cycles = np.maximum(cycle[rows] - cycle[rows - 1] - 1, 0)
            stability = downscaled(stability[: len(rows)], rule.factor**idle_cycles, rule.floor)
            predicted[rows] = recall(stability, history.exact_days[rows])
            stability = after_access(stability, history.exact_days[rows])
        return predicted

"""What the pretraining loop asks of each kind of network."""

from typing import Any, ClassVar

import numpy as np
import optax

from analytics.evaluation.neural.cohort import Cohort
from analytics.evaluation.neural.store import Weights

_PACE_WHEN_TRAINED = 0.25  # At the full rate, weights would lose what they had learnt.


class Trainer:
    """Its state is a tree of arrays, and with the step's number all that a checkpoint needs."""

    usual_steps: ClassVar[int]

    def __init__(self, start: Weights, cohort: Cohort, steps: int | None) -> None:
        self.start, self.cohort, self.steps = start, cohort, steps or self.usual_steps
        self.pace = _PACE_WHEN_TRAINED if start.runs else 1.0

    def first_state(self) -> Any:
        raise NotImplementedError

    def step(self, state: Any, number: int, random: np.random.Generator) -> tuple[Any, float]:
        """The next state, and a training loss to show."""
        raise NotImplementedError

    def weights(self, state: Any) -> Weights:
        raise NotImplementedError


def warm_cosine(peak: float, steps: int) -> Any:
    """Rises for a tenth of the steps."""
    return optax.warmup_cosine_decay_schedule(0, peak, steps // 10, steps)

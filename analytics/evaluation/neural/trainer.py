"""The interface between the pretraining loop and each kind of network."""

from typing import Any, ClassVar

import numpy as np
import optax

from analytics.evaluation.neural.store import Weights
from analytics.evaluation.neural.training_learners import TrainingLearners

# Training that continues from trained weights uses this share of the learning rate. At the full rate, the
# weights would lose what they had learnt.
_RATE_FACTOR_WHEN_TRAINED = 0.25


class Trainer:
    """Trains one kind of network, one step at a time.

    The training state is a tree of arrays. A checkpoint needs only that state and the step number.
    """

    default_steps: ClassVar[int]

    def __init__(self, start: Weights, learners: TrainingLearners, steps: int | None) -> None:
        self.start, self.learners, self.steps = start, learners, steps or self.default_steps
        self.rate_factor = _RATE_FACTOR_WHEN_TRAINED if start.runs else 1.0

    def first_state(self) -> Any:
        raise NotImplementedError

    def step(self, state: Any, number: int, random: np.random.Generator) -> tuple[Any, float]:
        """Return the next state, and the training loss to show in the progress output."""
        raise NotImplementedError

    def weights(self, state: Any) -> Weights:
        raise NotImplementedError


def warm_cosine(peak: float, steps: int) -> Any:
    """Return a learning rate schedule that rises for a tenth of the steps and then decays along a cosine."""
    return optax.warmup_cosine_decay_schedule(0, peak, steps // 10, steps)

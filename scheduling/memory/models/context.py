"""Adapts the context models to the `Model` interface.

Their regressions learn from each answer during prediction, so `fit` fits only FSRS-6 and FSRS-7.
"""

from typing import Self

from scheduling.memory.history import Floats, History
from scheduling.memory.model import Model, Training
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs7 import Fsrs7


class Context(Model):
    name, title = "context", "Context"
    idea = "FSRS-6 and 7, corrected by answer times, siblings and neighbours."

    @classmethod
    def fit(cls, training: Training) -> Self:
        return cls((*training.fit(Fsrs6).w, *training.fit(Fsrs7).w))

    def predict(self, history: History) -> Floats:
        from scheduling.memory.context import kernel  # Importing numba takes over a second.

        fsrs6, fsrs7 = Fsrs6(self.w[: len(Fsrs6.weights)]), Fsrs7(self.w[len(Fsrs6.weights) :])
        found = kernel.run(history, kernel.fsrs_log_odds(history, fsrs6, fsrs7))
        return found.live if self.at_review_time else found.context


class ContextLive(Context):
    name, title = "context-live", "Context live"
    idea = "Context, with how the last reviews went and when a sibling was seen."
    at_review_time = True

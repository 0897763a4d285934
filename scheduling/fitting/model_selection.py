"""Compares the models by how well they predict a learner's unseen reviews, without using the database."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.vocabulary import SchedulerName
from scheduling.memory import metrics
from scheduling.memory.backtest import Backtester
from scheduling.memory.history import Floats, History
from scheduling.memory.model import Model
from scheduling.memory.models.fsrs6 import Fsrs6Default
from scheduling.memory.models.scheduling import SCHEDULING_MODELS
from scheduling.memory.split import MIN_TARGETS

DEFAULTS = "defaults"
MIN_OF_EACH_OUTCOME = 5

_CANDIDATES: dict[str, type[Model]] = {DEFAULTS: Fsrs6Default, **SCHEDULING_MODELS}


def what_is_missing(history: History) -> str | None:
    """Return a message that says why the history is not enough for a fit, or None if it is enough."""
    recalled = history.recalled[history.targets]
    if len(recalled) < MIN_TARGETS:
        return (
            f"Tuning needs {MIN_TARGETS} reviews of cards that you last saw on an earlier day. "
            f"You have {len(recalled)}."
        )
    for count, outcome in ((int((~recalled).sum()), "forgot"), (int(recalled.sum()), "remembered")):
        if count < MIN_OF_EACH_OUTCOME:
            return (
                f"Tuning needs {MIN_OF_EACH_OUTCOME} reviews in which you {outcome} the card. "
                f"You have {count}."
            )
    return None


@dataclass(frozen=True)
class ModelComparison:
    backtester: Backtester
    predictions: dict[str, Floats]

    def log_loss(self, name: str) -> float:
        return float(self._losses(name).mean())

    def lead(self, name: str, over: str) -> tuple[float, float]:
        """Return how much lower the log loss of `name` is than that of `over`, and the standard error of
        that.

        Reviews on the same day are correlated, so the standard error treats each day as one sample.
        """
        gains = self._losses(over) - self._losses(name)
        _, day = np.unique(self.backtester.history.day[self.backtester.rows], return_inverse=True)
        by_day = np.bincount(day, gains - gains.mean())
        if len(by_day) < 2:
            return float(gains.mean()), np.inf
        return float(gains.mean()), float(
            np.sqrt((by_day**2).sum() * len(by_day) / (len(by_day) - 1)) / len(gains)
        )

    def winner(self, incumbent: str) -> str:
        """Return the best model that beats `incumbent` by more than one standard error, or else `incumbent`.

        The margin keeps the choice from switching back and forth by chance.
        """
        clear = [name for name in SchedulerName if np.subtract(*self.lead(name, incumbent)) > 0]
        return str(min([incumbent, *clear], key=self.log_loss))

    def _losses(self, name: str) -> Floats:
        return metrics.losses(self.backtester.history.recalled[self.backtester.rows], self.predictions[name])


def compare_models(history: History, on_progress: Callable[[float], None]) -> ModelComparison:
    backtester = Backtester(history)
    predictions: dict[str, Floats] = {}
    for name, kind in _CANDIDATES.items():
        predictions[str(name)] = backtester.predict(
            kind, lambda done: on_progress((len(predictions) + done) / len(_CANDIDATES))
        )
    return ModelComparison(backtester, predictions)

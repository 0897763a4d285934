"""Measures what the downscale would do to graded cards: python -m benchmarks.downscale LOG…

FSRS-6's stability is lowered for every cycle in which a card is not reviewed. The log losses are measured on
held-out reviews, without the outlier filter.
"""

import sys
from pathlib import Path

import numpy as np

from analytics.evaluation.protocol import prepare_history
from analytics.evaluation.sources import read_history
from scheduling.memory.backtest import Backtester
from scheduling.memory.fitting import Objective
from scheduling.memory.history import Floats, History
from scheduling.memory.metrics import log_loss
from scheduling.memory.model import Model, Step, Training
from scheduling.memory.models import implicit
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6
from tests.support.files import UTC_CALENDAR


class Refitted(Fsrs6):
    """FSRS-6 with the downscale, and with weights fitted under the downscale so that they can compensate for
    it.
    """

    @classmethod
    def features(cls, history: History) -> list[tuple[Step, Floats]]:
        cycle = history.day // implicit.Rule().cycle_days
        return [
            (step, np.maximum(cycle[step.rows] - cycle[step.rows - 1] - 1, 0))
            for step in super().features(history)
        ]

    def formula(self, steps: list[tuple[Step, Floats]]) -> Floats:
        rule, recall = implicit.Rule(), self._table(sum(len(step.rows) for step, _ in steps))
        memory = self.first_memory(steps[0][0].rating)
        for (rows, rating, days), idle_cycles in steps[1:]:
            stability, difficulty = (part[..., : len(rows)] for part in memory)
            memory = Memory(implicit.downscaled(stability, rule.factor**idle_cycles, rule.floor), difficulty)
            recall[..., rows] = now = self.recall(memory, days)
            memory = self.updated(memory, rating, days, now)
        return recall

    @classmethod
    def objective(cls, history: History, sample_weights: Floats) -> Objective:
        # The generic objective is used, because FSRS-6's compiled kernel does not apply the downscale.
        return Model.objective.__func__(cls, history, sample_weights)


class Downscaled(Refitted):
    @classmethod
    def fit(cls, training: Training) -> "Downscaled":
        return cls(training.fit(Fsrs6).w)


if __name__ == "__main__":
    print("| Log | FSRS-6 | Downscaled | Downscaled and refitted |")
    table = {}
    for path in map(Path, sys.argv[1:]):
        backtester = Backtester(
            history := prepare_history(
                read_history(path, UTC_CALENDAR, three_button=False)[0], outlier_filter=False
            )
        )
        table[path.stem] = [
            log_loss(history.recalled[backtester.rows], backtester.predict(kind))
            for kind in (Fsrs6, Downscaled, Refitted)
        ]
    for name, losses in (table | {"Mean": np.mean(list(table.values()), axis=0)}).items():
        print(f"| {name} |", *(f"{loss:.4f} |" for loss in losses))

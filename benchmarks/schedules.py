"""Checks the intervals of fitted models against the rules in docs/models.md.

    python -m benchmarks.schedules LOG…

Each log is checked whole, and after its first three weeks and three months. Simulated learners follow. All
three models are checked, and the one that a first fit would choose is marked. The bound on intervals must
hold at 90%, and is also shown at 80% and 95%. The exit status is 1 if a rule fails.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from analytics.evaluation.sources import read_history
from core.vocabulary import SchedulerName
from scheduling.fitting.model_selection import ModelComparison, compare_models, what_is_missing
from scheduling.memory.checks import first_fault
from scheduling.memory.history import History
from scheduling.memory.metrics import log_loss
from scheduling.memory.model import Training
from scheduling.memory.models.scheduling import SCHEDULING_MODELS
from scheduling.memory.paths import USUAL_PATHS
from scheduling.memory.replay import Replay
from scheduling.memory.simulation.population import simulated_learner
from scheduling.memory.split import time_split
from tests.support import schedule_rules
from tests.support.files import UTC_CALENDAR
from tests.support.fsrs_peer import FsrsRs

_RETENTIONS = (0.8, 0.9, 0.95)
_SEEDS = (13, 16, 1, 28, 21, 7)  # These simulated learners recall from 71% to 98% of their reviews.


def histories(paths: list[Path]) -> Iterator[tuple[str, History]]:
    for path in paths:
        history = read_history(path, UTC_CALENDAR, three_button=False)[0].complete()
        yield path.stem, history
        for name, days in (("3 weeks", 21), ("3 months", 91)):
            yield f"{path.stem}, {name}", history.select(history.day < history.day.min() + days)
    for seed in _SEEDS:
        history = simulated_learner([7, seed]).complete()
        yield f"simulated, {history.recalled[history.targets].mean():.0%}", history


def loss_without_limit(comparison: ModelComparison, name: str) -> float:
    backtester, parts = comparison.backtester, []
    history = backtester.history
    for fold, training in zip(time_split(history.targets), backtester.trainings, strict=True):
        replay = Replay(training.fit(SCHEDULING_MODELS[name]).scheduler, history)
        correction = replay.context().correction if name == SchedulerName.CONTEXT else None
        replay.scheduler = replace(replay.scheduler, evidence=None)
        parts.append(replay.predicted(correction)[fold.test])
    return log_loss(history.recalled[backtester.rows], np.concatenate(parts))


def report(label: str, history: History) -> bool:
    """Print a row for each model, and return whether the rules hold for all that could be activated."""
    comparison, holds = compare_models(history, lambda done: None), True
    training = Training(history, comparison.backtester.trainings[-1])
    for name, kind in SCHEDULING_MODELS.items():
        walker = training.fit(kind).walker(history)
        scheduler, fault, peer = walker.scheduler, first_fault(walker), training.fit(FsrsRs)
        bounds = [schedule_rules.share_of_bound(walker, peer, history, each) for each in _RETENTIONS]
        others = (
            schedule_rules.effect_of_other_cards(scheduler, history) if name == SchedulerName.CONTEXT else 1
        )
        _, states = schedule_rules.last_states(scheduler, history)
        on_target = min(schedule_rules.share_due_at(each, scheduler, states) for each in _RETENTIONS)
        is_met = bounds[_RETENTIONS.index(0.9)] <= 1 and others <= 1.5 and on_target >= 0.9
        holds &= is_met or fault is not None
        cells = [
            label,
            name + " (chosen)" * (name == comparison.winner(SchedulerName.FSRS_6)),
            ", ".join(map(str, walker.intervals(next(iter(USUAL_PATHS.values()))))),
            " / ".join(f"{each:.2f}" for each in bounds),
            f"refused: {fault}" if fault else "pass",
            f"{others:.2f}",
            f"{on_target:.0%}",
            f"{comparison.log_loss(name):.4f}",
            f"{comparison.log_loss(name) / loss_without_limit(comparison, name) - 1:+.2%}",
        ]
        print(*cells, "met" if is_met else "**missed**", sep=" | ", flush=True)
    return holds


def main(paths: list[Path]) -> bool:
    print(
        "History | Model | Good each time | Share of the bound at 80 / 90 / 95% | Buttons | Other cards | "
        "Due at the retention | Log loss | Cost of the limit |"
    )
    results = []
    for label, history in histories(paths):
        if what_is_missing(history):
            print(label, "too short for a fit, so the default weights give Anki’s intervals", sep=" | ")
        else:
            results.append(report(label, history))
    return all(results)


if __name__ == "__main__":
    sys.exit(not main([Path(each) for each in sys.argv[1:]]))

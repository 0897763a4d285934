"""Pretrains a neural model on learners' files, and records in the weights who they were."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from analytics.evaluation.loading import Options, digest, load_learner
from analytics.evaluation.neural.cohort import Cohort
from analytics.evaluation.neural.marks import Marks, kept_marks
from analytics.evaluation.neural.progress import Progress
from analytics.evaluation.neural.store import Weights, read_weights
from analytics.evaluation.sources import LearnerFiles
from core.domain.errors import UserError
from scheduling.memory.history import History


@dataclass(frozen=True)
class Order:
    network: str
    size: str | None
    start: Path | None  # Weights to go on from.
    simulated: int
    steps: int | None
    seed: int


@dataclass
class Survey:
    learners: list[LearnerFiles] = field(default_factory=list)
    reviews: int = 0
    marks: list[Marks] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, list[str]] = field(default_factory=dict)


def surveyed(learners: Sequence[LearnerFiles], options: Options, progress: Progress) -> Survey:
    """Reads every file once, so that a bad one is found now and not hours into training."""
    survey = Survey()
    for number, learner in enumerate(learners, start=1):
        if isinstance(loaded := load_learner(learner, options), str):
            survey.skipped[learner.name] = loaded
        else:
            history, warnings = loaded
            survey.learners.append(learner)
            survey.reviews += len(history)
            survey.marks.append(kept_marks(history))
            survey.warnings |= {learner.name: warnings} if warnings else {}
        progress.read(number, len(learners))
    if learners and not survey.learners:
        name, reason = next(iter(survey.skipped.items()))
        raise UserError(f"No learner can be trained on. {name}: {reason}")
    return survey


def pretrain(order: Order, survey: Survey, options: Options, path: Path, progress: Progress) -> Weights:
    from analytics.evaluation.neural import pretraining  # It needs JAX.

    cohort = Cohort(
        [partial(_history, each, options) for each in survey.learners], order.simulated, order.seed
    )
    if order.start:
        start = read_weights(order.start, order.network)
    else:
        start = pretraining.fresh_weights(order.network, order.size, cohort, order.seed)
    trainer, checkpoint = pretraining.trainer_for(start, cohort, order.steps), path.with_suffix(".checkpoint")
    files = [*filter(None, [order.start]), *(file for each in survey.learners for file in each.files)]
    run = repr((start.size, order.simulated, trainer.steps, order.seed, options, digest(files)))
    weights, seconds = pretraining.train(trainer, order.seed, checkpoint, run, progress)
    record = {
        "logs": [each.name for each in survey.learners],
        "reviews_in_logs": survey.reviews,
        "simulated_learners": order.simulated,
        "steps": trainer.steps,
        "seed": order.seed,
        "seconds": round(seconds),
    }
    marks = np.unique(np.concatenate([start.marks, *survey.marks]))
    weights = replace(weights, runs=[*start.runs, record], marks=marks)
    weights.save(path)
    checkpoint.unlink(missing_ok=True)
    return weights


def _history(learner: LearnerFiles, options: Options) -> History:
    if isinstance(loaded := load_learner(learner, options), str):
        raise UserError(f"{learner.path} changed during training. {loaded}")
    return loaded[0]

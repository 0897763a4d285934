"""Pretrains a neural model on learners' files, and records in the weights which learners were used."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from analytics.evaluation.loading import Options, digest, load_learner
from analytics.evaluation.neural.fingerprints import Fingerprints, stored_fingerprints
from analytics.evaluation.neural.progress import Progress
from analytics.evaluation.neural.store import Weights, read_weights
from analytics.evaluation.neural.training_learners import TrainingLearners
from analytics.evaluation.sources import LearnerFiles
from core.basics.errors import UserError
from scheduling.memory.history import History


@dataclass(frozen=True)
class PretrainingRequest:
    network: str
    size: str | None
    start: Path | None  # Training continues from the weights in this file, if it is set.
    simulated: int
    steps: int | None
    seed: int


@dataclass
class LearnerScan:
    learners: list[LearnerFiles] = field(default_factory=list)
    reviews: int = 0
    fingerprints: list[Fingerprints] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, list[str]] = field(default_factory=dict)


def scan_learners(learners: Sequence[LearnerFiles], options: Options, progress: Progress) -> LearnerScan:
    """Read every file once before training, so that a bad file is reported at once and not hours later."""
    scan = LearnerScan()
    for number, learner in enumerate(learners, start=1):
        if isinstance(loaded := load_learner(learner, options), str):
            scan.skipped[learner.name] = loaded
        else:
            history, warnings = loaded
            scan.learners.append(learner)
            scan.reviews += len(history)
            scan.fingerprints.append(stored_fingerprints(history))
            scan.warnings |= {learner.name: warnings} if warnings else {}
        progress.read(number, len(learners))
    if learners and not scan.learners:
        name, reason = next(iter(scan.skipped.items()))
        raise UserError(f"None of these files can be used for training. {name}: {reason}")
    return scan


def pretrain(
    request: PretrainingRequest, scan: LearnerScan, options: Options, path: Path, progress: Progress
) -> Weights:
    from analytics.evaluation.neural import pretraining  # This import is local because the module needs JAX.

    learners = TrainingLearners(
        [partial(_history, each, options) for each in scan.learners], request.simulated, request.seed
    )
    if request.start:
        start = read_weights(request.start, request.network)
    else:
        start = pretraining.fresh_weights(request.network, request.size, learners, request.seed)
    trainer = pretraining.trainer_for(start, learners, request.steps)
    checkpoint = path.with_suffix(".checkpoint")
    files = [*filter(None, [request.start]), *(file for each in scan.learners for file in each.files)]
    run = repr((start.size, request.simulated, trainer.steps, request.seed, options, digest(files)))
    weights, seconds = pretraining.train(trainer, request.seed, checkpoint, run, progress)
    record = {
        "logs": [each.name for each in scan.learners],
        "reviews_in_logs": scan.reviews,
        "simulated_learners": request.simulated,
        "steps": trainer.steps,
        "seed": request.seed,
        "seconds": round(seconds),
    }
    fingerprints = np.unique(np.concatenate([start.fingerprints, *scan.fingerprints]))
    weights = replace(weights, runs=[*start.runs, record], fingerprints=fingerprints)
    weights.save(path)
    checkpoint.unlink(missing_ok=True)
    return weights


def _history(learner: LearnerFiles, options: Options) -> History:
    if isinstance(loaded := load_learner(learner, options), str):
        raise UserError(f"{learner.path} changed during training. {loaded}")
    return loaded[0]

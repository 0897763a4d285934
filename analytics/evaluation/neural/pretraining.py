"""The pretraining loop.

An interrupted run resumes from its checkpoint and gives the same weights as an uninterrupted run.
"""

import math
from pathlib import Path
from time import monotonic

import jax
import numpy as np

from analytics.evaluation.neural.progress import Progress
from analytics.evaluation.neural.recurrent import training as recurrent
from analytics.evaluation.neural.recurrent.recipes import RECIPES
from analytics.evaluation.neural.rwkv import training as rwkv
from analytics.evaluation.neural.store import Weights, read_arrays, write_arrays
from analytics.evaluation.neural.trainer import Trainer
from analytics.evaluation.neural.training_learners import TrainingLearners
from core.basics.errors import UserError

CHECKPOINT_EVERY_S = 30


def fresh_weights(model: str, size: str | None, learners: TrainingLearners, seed: int) -> Weights:
    if model in RECIPES:
        return recurrent.fresh_weights(model, learners, seed)
    return rwkv.fresh_weights(size or "small", seed)


def trainer_for(start: Weights, learners: TrainingLearners, steps: int | None) -> Trainer:
    if start.model not in RECIPES:
        return rwkv.RwkvTrainer(start, learners, steps)
    return (recurrent.Reptile if RECIPES[start.model].reptile else recurrent.Pooled)(start, learners, steps)


def train(
    trainer: Trainer, seed: int, checkpoint: Path, run: str, progress: Progress
) -> tuple[Weights, float]:
    """Return the trained weights and the training time in seconds.

    `run` must identify every input that affects the result. A checkpoint of a different run is refused.
    """
    state, done, seconds = trainer.first_state(), 0, 0.0
    if checkpoint.exists():
        about, arrays = read_arrays(checkpoint)
        if about.get("run") != run:
            raise UserError(
                f"{checkpoint} is from a run with other logs or options. Repeat that run to finish it, "
                "delete the file, or give another --out."
            )
        state = jax.tree.unflatten(jax.tree.structure(state), [arrays[str(n)] for n in range(len(arrays))])
        done, seconds = about["done"], about["seconds"]
    began, saved = monotonic() - seconds, monotonic()

    def save() -> None:
        leaves = {str(n): leaf for n, leaf in enumerate(jax.tree.leaves(state))}
        write_arrays(checkpoint, {"run": run, "done": done, "seconds": monotonic() - began}, leaves)

    progress.starting(done)
    try:
        while done < trainer.steps:
            next_state, loss = trainer.step(state, done, np.random.default_rng((seed, done)))
            if not math.isfinite(loss):
                raise UserError(
                    f"Training diverged at step {done + 1}: its numbers grew without limit. "
                    "Try another --seed."
                )
            state, done = next_state, done + 1
            if monotonic() - saved >= CHECKPOINT_EVERY_S:
                save()
                saved = monotonic()
            progress.stepped(done, trainer.steps, loss)
    except KeyboardInterrupt:
        if done:
            save()
            progress.stopped(done)
        raise
    return trainer.weights(state), monotonic() - began

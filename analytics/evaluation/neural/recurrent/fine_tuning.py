"""Fine-tunes pretrained weights to one learner, and predicts recall with the result."""

from dataclasses import replace
from typing import Any

import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree

from analytics.evaluation.neural.recurrent import gradient_descent
from analytics.evaluation.neural.recurrent.gradient_descent import OptimiserState
from analytics.evaluation.neural.recurrent.packing import EMPTY, PackedCards, pack_rows
from analytics.evaluation.neural.recurrent.recipes import RECIPES
from analytics.evaluation.neural.store import Weights
from scheduling.memory.history import Floats, History


def initial_state(weights: Weights) -> OptimiserState:
    theta = ravel_pytree(weights.parameters)[0]
    saved = {
        name: jnp.asarray(weights.extras[name]) for name in ("count", "mu", "nu") if name in weights.extras
    }
    return OptimiserState(theta, optax.scale_by_adam().init(theta)._replace(**saved))


def fine_tuned(weights: Weights, history: History) -> Weights:
    recipe, state, random = RECIPES[weights.model], initial_state(weights), np.random.default_rng(0)
    descent, anchor = recipe.fine_tuning, state.theta
    settings: dict[str, Any] = {
        "network": recipe.network,
        "descent": descent,
        "scales": weights.extras["scales"],
    }
    packed = gradient_descent.pack_for_training(history, recipe.clock, descent)
    thetas_by_epoch = [state.theta]
    for epoch in range(descent.length):
        batches = list(gradient_descent.batches(packed, descent, random))
        for number, batch in enumerate(batches):
            rate = descent.rate(epoch + number / len(batches))
            state = gradient_descent.after_step(state, batch, anchor=anchor, rate=rate, **settings)
        thetas_by_epoch.append(state.theta)
    theta = state.theta
    if descent.keeps_best:
        theta = min(thetas_by_epoch, key=lambda each: gradient_descent.total_loss(each, packed, **settings))
    return replace(weights, parameters=gradient_descent.named_parameters(recipe.network, theta))


def predicted(weights: Weights, history: History) -> Floats:
    recipe, theta = RECIPES[weights.model], ravel_pytree(weights.parameters)[0]
    recall, seen = np.full(len(history), np.nan), recipe.clock.seen(history)
    history = history.select(seen)
    rows_by_step = pack_rows(history)
    packed = PackedCards.of(history, recipe.clock.delays(history), np.zeros(len(history)), rows_by_step)
    pieces = packed.pieces(gradient_descent.sequences_per_call(recipe.fine_tuning))
    if found := [
        gradient_descent.recall(theta, recipe.network, each, weights.extras["scales"]) for each in pieces
    ]:
        is_used = rows_by_step != EMPTY
        recall[seen[rows_by_step[is_used] + 1]] = np.hstack(found)[:, : packed.width][is_used]
    return recall

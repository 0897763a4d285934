"""From shared weights to one learner's, and from those to predictions."""

from dataclasses import replace
from typing import Any

import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree

from analytics.evaluation.neural.recurrent import descending
from analytics.evaluation.neural.recurrent.descending import Point
from analytics.evaluation.neural.recurrent.lanes import EMPTY, Lanes, packed
from analytics.evaluation.neural.recurrent.recipes import RECIPES
from analytics.evaluation.neural.store import Weights
from scheduling.memory.history import Floats, History


def starting_point(weights: Weights) -> Point:
    theta = ravel_pytree(weights.parameters)[0]
    saved = {
        name: jnp.asarray(weights.extras[name]) for name in ("count", "mu", "nu") if name in weights.extras
    }
    return Point(theta, optax.scale_by_adam().init(theta)._replace(**saved))


def adapted(weights: Weights, history: History) -> Weights:
    recipe, point, random = RECIPES[weights.model], starting_point(weights), np.random.default_rng(0)
    descent, anchor = recipe.adapting, point.theta
    setting: dict[str, Any] = {
        "network": recipe.network,
        "descent": descent,
        "scales": weights.extras["scales"],
    }
    lanes, passed = descending.training_lanes(history, recipe.clock, descent), [point.theta]
    for epoch in range(descent.length):
        batches = list(descending.batches(lanes, descent, random))
        for number, batch in enumerate(batches):
            rate = descent.rate(epoch + number / len(batches))
            point = descending.stepped(point, batch, anchor=anchor, rate=rate, **setting)
        passed.append(point.theta)
    theta = point.theta
    if descent.keeps_best:
        theta = min(passed, key=lambda each: descending.total_loss(each, lanes, **setting))
    return replace(weights, parameters=descending.named(recipe.network, theta))


def predicted(weights: Weights, history: History) -> Floats:
    recipe, theta = RECIPES[weights.model], ravel_pytree(weights.parameters)[0]
    recall, seen = np.full(len(history), np.nan), recipe.clock.seen(history)
    history = history.select(seen)
    places = packed(history)
    lanes = Lanes.of(history, recipe.clock.delays(history), np.zeros(len(history)), places)
    pieces = lanes.pieces(descending.lanes_at_once(recipe.adapting))
    if found := [descending.recall(theta, recipe.network, each, weights.extras["scales"]) for each in pieces]:
        recall[seen[places[places != EMPTY] + 1]] = np.hstack(found)[:, : lanes.width][places != EMPTY]
    return recall

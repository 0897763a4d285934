"""Gradient descent on lanes, which adapting and pretraining share. θ is all parameters in one vector."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.flatten_util import ravel_pytree

from analytics.evaluation.neural.layers import Layers, Parameters, compiled, initial_parameters, surprise
from analytics.evaluation.neural.recurrent.lanes import LENGTH, Lanes, packed
from analytics.evaluation.neural.recurrent.networks import Network
from analytics.evaluation.neural.recurrent.recipes import Descent
from scheduling.memory.history import History
from scheduling.memory.model import Clock

_MAX_EARLIER_ANSWERS = 64  # Of a training target, where time is in whole days.
_CPU_LANES = 16


class Point(NamedTuple):
    theta: Array
    moments: optax.ScaleByAdamState


def fresh_parameters(network: Network, seed: int = 0) -> Parameters:
    return initial_parameters(lambda layers: network(layers, Lanes.blank(), jnp.ones((2, 2))), seed)


def named(network: Network, theta: Array) -> Parameters:
    return dict(_unraveller(network)(theta))


@cache
def _unraveller(network: Network) -> Any:
    with jax.ensure_compile_time_eval():
        return ravel_pytree(fresh_parameters(network))[1]


def training_lanes(history: History, clock: Clock, descent: Descent) -> Lanes:
    history = history.select(clock.seen(history))
    if clock != Clock.EXACT:
        history = history.select(history.position <= _MAX_EARLIER_ANSWERS)
    targets = clock.training_targets(history)
    weights, sample_weights = descent.recency.sample_weights(len(targets)), np.zeros(len(history))
    sample_weights[targets] = weights * len(targets) / max(weights.sum(), 1)
    return Lanes.of(history, clock.delays(history), sample_weights, packed(history))


def batches(lanes: Lanes, descent: Descent, random: np.random.Generator) -> Iterator[Lanes]:
    """One epoch, in batches of about equal size."""
    count = max(1, -(-lanes.width * LENGTH // descent.batch))
    return (lanes.take(chosen) for chosen in np.array_split(random.permutation(lanes.width), count))


def lanes_at_once(descent: Descent) -> int:
    """A CPU gains nothing from more, and a small learner would pay for the filling."""
    return min(descent.batch // LENGTH, _CPU_LANES if jax.default_backend() == "cpu" else descent.batch)


def stepped(
    point: Point,
    batch: Lanes,
    *,
    network: Network,
    descent: Descent,
    scales: Array,
    anchor: Array,
    rate: float,
) -> Point:
    if not (targets := np.count_nonzero(batch.sample_weights)):
        return point
    pieces = batch.pieces(lanes_at_once(descent))
    gradient = sum(np.asarray(_gradient(point.theta, network, each, scales)) for each in pieces)
    return Point(*_updated(point, gradient * targets ** (descent.kappa - 1), anchor, rate, descent))


def total_loss(theta: Array, lanes: Lanes, *, network: Network, descent: Descent, scales: Array) -> float:
    pieces = lanes.pieces(lanes_at_once(descent))
    return sum(float(_loss(recall(theta, network, each, scales), each)) for each in pieces)


@compiled(static=1)
def recall(theta: Array, network: Network, lanes: Lanes, scales: Array) -> Array:
    return network(Layers(named(network, theta)), lanes, scales)


@compiled(static=1)
@jax.grad
def _gradient(theta: Array, network: Network, lanes: Lanes, scales: Array) -> Array:
    return jnp.asarray(_loss(network(Layers(named(network, theta)), lanes, scales), lanes))


@jax.jit
def _loss(predicted: Array, lanes: Lanes) -> Array:
    return jnp.sum(lanes.sample_weights * surprise(predicted, lanes.next_recalled))


@partial(jax.jit, static_argnames="descent")
def _updated(point: Point, gradient: Array, anchor: Array, rate: float, descent: Descent) -> Point:
    gradient += 2 * descent.pull * (point.theta - anchor)
    clipped, _ = optax.clip_by_global_norm(descent.clip_norm).update(gradient, optax.EmptyState())
    direction, moments = optax.scale_by_adam(*descent.betas).update(clipped, point.moments)
    return Point(point.theta - rate * (direction + descent.weight_decay * point.theta), moments)

"""Gradient descent on packed cards, used by both fine-tuning and pretraining.

`theta` (θ) is the vector of all parameters of a network.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.flatten_util import ravel_pytree

from analytics.evaluation.neural.layers import Layers, Parameters, compiled, cross_entropy, initial_parameters
from analytics.evaluation.neural.recurrent.networks import Network
from analytics.evaluation.neural.recurrent.packing import LENGTH, PackedCards, pack_rows
from analytics.evaluation.neural.recurrent.recipes import DescentSettings
from scheduling.memory.history import History
from scheduling.memory.model import Clock

# For networks that count whole days, a training target has at most this many earlier answers.
_MAX_EARLIER_ANSWERS = 64
_CPU_SEQUENCES = 16


class OptimiserState(NamedTuple):
    theta: Array
    moments: optax.ScaleByAdamState


def fresh_parameters(network: Network, seed: int = 0) -> Parameters:
    return initial_parameters(lambda layers: network(layers, PackedCards.blank(), jnp.ones((2, 2))), seed)


def named_parameters(network: Network, theta: Array) -> Parameters:
    return dict(_unravel_function(network)(theta))


@cache
def _unravel_function(network: Network) -> Any:
    with jax.ensure_compile_time_eval():
        return ravel_pytree(fresh_parameters(network))[1]


def pack_for_training(history: History, clock: Clock, descent: DescentSettings) -> PackedCards:
    history = history.select(clock.seen(history))
    if clock != Clock.EXACT:
        history = history.select(history.position <= _MAX_EARLIER_ANSWERS)
    targets = clock.training_targets(history)
    weights, sample_weights = descent.recency.sample_weights(len(targets)), np.zeros(len(history))
    sample_weights[targets] = weights * len(targets) / max(weights.sum(), 1)
    return PackedCards.of(history, clock.delays(history), sample_weights, pack_rows(history))


def batches(
    packed: PackedCards, descent: DescentSettings, random: np.random.Generator
) -> Iterator[PackedCards]:
    """Return the batches of one epoch, shuffled and of about equal size."""
    count = max(1, -(-packed.width * LENGTH // descent.batch))
    return (packed.take(chosen) for chosen in np.array_split(random.permutation(packed.width), count))


def sequences_per_call(descent: DescentSettings) -> int:
    """Return the number of sequences that one call of the network processes.

    On a CPU, more than 16 are no faster, and a short history would waste time on the padding.
    """
    return min(descent.batch // LENGTH, _CPU_SEQUENCES if jax.default_backend() == "cpu" else descent.batch)


def after_step(
    state: OptimiserState,
    batch: PackedCards,
    *,
    network: Network,
    descent: DescentSettings,
    scales: Array,
    anchor: Array,
    rate: float,
) -> OptimiserState:
    if not (targets := np.count_nonzero(batch.sample_weights)):
        return state
    pieces = batch.pieces(sequences_per_call(descent))
    gradient = sum(np.asarray(_gradient(state.theta, network, each, scales)) for each in pieces)
    return OptimiserState(*_updated(state, gradient * targets ** (descent.kappa - 1), anchor, rate, descent))


def total_loss(
    theta: Array, packed: PackedCards, *, network: Network, descent: DescentSettings, scales: Array
) -> float:
    pieces = packed.pieces(sequences_per_call(descent))
    return sum(float(_loss(recall(theta, network, each, scales), each)) for each in pieces)


@compiled(static=1)
def recall(theta: Array, network: Network, packed: PackedCards, scales: Array) -> Array:
    return network(Layers(named_parameters(network, theta)), packed, scales)


@compiled(static=1)
@jax.grad
def _gradient(theta: Array, network: Network, packed: PackedCards, scales: Array) -> Array:
    return jnp.asarray(_loss(network(Layers(named_parameters(network, theta)), packed, scales), packed))


@jax.jit
def _loss(predicted: Array, packed: PackedCards) -> Array:
    return jnp.sum(packed.sample_weights * cross_entropy(predicted, packed.next_recalled))


@partial(jax.jit, static_argnames="descent")
def _updated(
    state: OptimiserState, gradient: Array, anchor: Array, rate: float, descent: DescentSettings
) -> OptimiserState:
    gradient += 2 * descent.anchor_penalty * (state.theta - anchor)
    clipped, _ = optax.clip_by_global_norm(descent.clip_norm).update(gradient, optax.EmptyState())
    direction, moments = optax.scale_by_adam(*descent.betas).update(clipped, state.moments)
    return OptimiserState(state.theta - rate * (direction + descent.weight_decay * state.theta), moments)

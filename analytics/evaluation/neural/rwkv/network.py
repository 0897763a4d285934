"""The body of the RWKV network.

Each review is processed twice, stacked along the first axis: as a query, in which its answer is hidden, and
with its answer. Both read the state left by the entity's earlier reviews, and only the second updates it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.nn import relu, sigmoid, silu
from numpy.typing import ArrayLike

from analytics.evaluation.neural.layers import ZERO, Layers, constant, uniform
from analytics.evaluation.neural.rwkv import inputs, recurrence
from analytics.evaluation.neural.rwkv.sizes import Size
from scheduling.memory.history import Ints

QUERY, ANSWER = 0, 1


class Grouping(NamedTuple):
    """A permutation that makes each entity's rows adjacent.

    `inverse` undoes `order`, and `starts` marks each entity's first row in the new order.
    """

    order: Any
    inverse: Any
    starts: Any

    @classmethod
    def by(cls, entity: Ints) -> Self:
        order = np.argsort(entity, kind="stable")
        return cls(order, np.argsort(order), np.diff(entity[order], prepend=-1) != 0)


class LayerState(NamedTuple):
    """One layer's state for an entity, with one entry for each row. A new entity's state is all zeros."""

    is_known: Any
    matrix: Any
    time_input: Any
    channel_input: Any


def groupings(entities: Ints) -> dict[str, Grouping]:
    return {name: Grouping.by(column) for name, column in zip(inputs.ENTITIES, entities.T, strict=True)}


def body(
    layers: Layers,
    size: Size,
    features: Array,
    grouped: dict[str, Grouping],
    before: dict[str, list[LayerState]] | None = None,
    dropout_key: Array | None = None,
) -> tuple[Array, dict[str, list[LayerState]]]:
    """Return the outputs and the layer states after each row. Without `before`, all entities are new."""
    query = features.at[:, inputs.ANSWER_FEATURES].set(0).at[:, inputs.QUERY_FLAG].set(1)
    x = silu(layers.linear("in", jnp.stack([query, features]), size.hidden, _ignoring_random_features))
    x = silu(layers.linear("narrow", layers.norm("in.norm", x, bias=True), size.width))
    after: dict[str, list[LayerState]] = {}
    for entity, count, inner in size.stacks:
        order, inverse, starts = grouped[entity]
        x, first_values, after[entity] = _permuted(x, order, inverse), None, []
        for number in range(count):
            dropout_key = None if dropout_key is None else jax.random.split(dropout_key)[0]
            known = before[entity][number] if before else None
            layer = partial(
                _layer, layers / entity / number, size, inner, x, first_values, starts, known, dropout_key
            )
            # A network large enough to use dropout has too many activations to store for the backward pass,
            # so they are recomputed.
            x, first_values, memory = layer() if dropout_key is None else _recomputed(layer, starts[0])
            after[entity].append(memory)
        x = _permuted(x, inverse, order)
    return layers.norm("out.norm", x, bias=True), after


def _layer(
    layers: Layers,
    size: Size,
    inner: int,
    x: Array,
    first_values: Array | None,
    starts: Array,
    before: LayerState | None,
    dropout_key: Array | None,
) -> tuple[Array, Array, LayerState]:
    def previous(own: Array, remembered: Array | None) -> Array:
        at_start = (
            own if before is None or remembered is None else jnp.where(before.is_known, remembered, own)
        )
        return jnp.where(starts[:, None], at_start, jnp.roll(own[ANSWER], 1, 0))

    def dropped(y: Array, part: int) -> Array:
        if dropout_key is None:
            return y
        kept = jax.random.bernoulli(jax.random.fold_in(dropout_key, part), 1 - size.dropout, y.shape)
        return y * kept / (1 - size.dropout)

    time_input = layers.norm("time.norm", x, bias=True)
    mixed, first_values, matrix = _time_mixing(
        layers / "time",
        size,
        time_input,
        previous(time_input, before and before.time_input),
        first_values,
        starts,
        before and before.matrix,
    )
    x += dropped(mixed, 2)
    channel_input = layers.norm("channel.norm", x, bias=True)
    blended = _blend(
        layers, "channel", channel_input, previous(channel_input, before and before.channel_input)
    )
    widened = relu(layers.linear("channel.in", blended, inner, bias=None)) ** 2
    x += dropped(layers.linear("channel.out", widened, size.width, ZERO, bias=None), 3)
    return (
        x,
        first_values,
        LayerState(jnp.ones((len(starts), 1)), matrix, time_input[ANSWER], channel_input[ANSWER]),
    )


def _time_mixing(
    layers: Layers,
    size: Size,
    x: Array,
    previous: Array,
    first_values: Array | None,
    starts: Array,
    start_states: Array | None,
) -> tuple[Array, Array, Array]:
    width, heads = size.width, size.heads
    names = ("r", "k", "v", "a", "g", "decay", "k.scale", "v.scale")
    seen = {name: _blend(layers, name, x, previous) for name in names}

    def by_head(y: Array) -> Array:
        return y.reshape(*y.shape[:-1], heads, -1)

    def narrowed(name: str, y: Array, rank: int = size.rank) -> Array:
        return layers.linear(f"{name}.in", y, rank, bias=None)

    def rescaled(name: str, y: Array, start: float) -> Array:
        scale = sigmoid(layers.linear(f"{name}.scale", seen[f"{name}.scale"], heads, ZERO, constant(start)))
        return by_head(y) * scale[..., None] * jax.lax.rsqrt((by_head(y) ** 2).sum(-1, keepdims=True) + 1e-6)

    r, k, v = (layers.linear(name, seen[name], width, bias=None) for name in "rkv")
    # In the first layer of a stack this gate has no effect. It exists there because the published parameter
    # count includes it.
    gate = sigmoid(layers.linear("v.gate", narrowed("v.gate", seen["v"], size.rank // 2), width, ZERO))
    first_values = v if first_values is None else first_values
    r, k, v = by_head(r), rescaled("k", k, -1), rescaled("v", v + gate * (first_values - v), 0)
    written_key = k * by_head(sigmoid(layers.linear("a", narrowed("a", seen["a"]), width, ZERO)))
    g = layers.linear("g", sigmoid(narrowed("g", seen["g"])), width, bias=None)
    # The initial decay rates keep information for 3 to 1,800 reviews.
    initial_decay = constant(np.linspace(-7, 0, width))
    fading = sigmoid(
        layers.linear("decay", jnp.tanh(narrowed("decay", seen["decay"])), width, ZERO, initial_decay)
    )
    decay = by_head(jnp.exp(-np.exp(-0.5) * fading))

    # The updated state M′ satisfies M′ r = M (ω⊙r − (k̃·r) k) + (k̃·r) v. A query can therefore be computed
    # from the previous state M, without building its own updated state.
    overlap = (written_key * r).sum(-1, keepdims=True)
    update = recurrence.Update(decay[ANSWER], k[ANSWER], written_key[ANSWER], v[ANSWER])
    reads, states = recurrence.run(update, (decay * r - overlap * k).swapaxes(0, 1), starts, start_states)
    read = layers.norm("read", (reads.swapaxes(0, 1) + overlap * v).reshape(x.shape), bias=True, groups=heads)
    bonus = (r * by_head(layers.parameter("bonus", (width,), ZERO)) * written_key).sum(-1, keepdims=True) * v
    return (
        layers.linear("out", g * (read + bonus.reshape(x.shape)), width, ZERO, bias=None),
        first_values,
        states,
    )


def _recomputed(layer: Callable[[], Any], always: Array) -> Any:
    """Run `layer` with gradient checkpointing.

    The condition `always` is always true. Without the conditional, XLA's CPU compiler would remove the
    checkpoint.
    """
    return jax.lax.cond(
        always, jax.checkpoint(layer), lambda: jax.tree.map(jnp.zeros_like, jax.eval_shape(layer))
    )


def _blend(layers: Layers, name: str, x: Array, previous: Array) -> Array:
    share = layers.parameter(
        f"{name}.blend", x.shape[-1:], lambda random, shape: random.uniform(0, 0.5, shape)
    )
    return x + share * (previous - x)


def _ignoring_random_features(random: np.random.Generator, shape: tuple[int, ...]) -> ArrayLike:
    """Return an initial input matrix whose rows for the random features are zero.

    The entity codes and calendar phases are three quarters of the input, and would otherwise outweigh the
    other features in a short training run.
    """
    matrix = 2 * np.array(uniform(random, shape))
    matrix[inputs.RANDOM_FEATURES] = 0
    return np.asarray(matrix)


@jax.custom_vjp
def _permuted(x: Array, order: Array, inverse: Array) -> Array:
    """Return `x` with its rows permuted by `order`.

    The custom gradient applies the inverse permutation, which is much faster than JAX's general scatter.
    """
    return x[:, order]


_permuted.defvjp(
    lambda x, order, inverse: (x[:, order], inverse),
    lambda inverse, gradient: (gradient[:, inverse], None, None),
)

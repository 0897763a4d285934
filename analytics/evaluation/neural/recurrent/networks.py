"""The architectures. Each gives recall at the next answer, for every step of some lanes."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.nn import one_hot, sigmoid, silu, softmax

from analytics.evaluation.neural.layers import Layers, orthogonal
from analytics.evaluation.neural.recurrent.lanes import Lanes

# The last argument holds the means and the spreads of `logged_inputs` in pretraining.
Network = Callable[[Layers, Lanes, Array], Array]


def gru_39(layers: Layers, lanes: Lanes, scales: Array) -> Array:
    h = layers.gru("gru", jnp.stack([lanes.days, lanes.rating], -1), lanes.is_first, 2)
    stability = _positive(layers.linear("stability", h, 1, orthogonal)[..., 0])
    return jnp.asarray((1 + 19 / 81 * lanes.next_days / stability) ** -0.5)


def gru_p(layers: Layers, lanes: Lanes, scales: Array) -> Array:
    h = layers.gru("gru", jnp.stack([lanes.next_days, lanes.rating], -1), lanes.is_first, 8)
    return sigmoid(layers.linear("recall", h, 1, orthogonal)[..., 0])


def gru_503(layers: Layers, lanes: Lanes, scales: Array) -> Array:
    x = silu(layers.linear("in", _inputs(lanes, scales)[..., :-1], 7))
    x = layers.gru("gru", layers.norm("gru.norm", x), lanes.is_first, 7)
    return _mixture(layers, layers.norm("last", _dense(layers / "out", x)), lanes.next_days, curves=2)


def lstm(layers: Layers, lanes: Lanes, scales: Array) -> Array:
    x = _dense(layers / "second", silu(layers.linear("in", _inputs(lanes, scales), 20)))
    x += layers.lstm("lower", layers.norm("lower.norm", x), lanes.is_first, 20)
    x += layers.lstm("upper", layers.norm("upper.norm", x, bias=True), lanes.is_first, 20)
    x += _dense(layers / "outer", _dense(layers / "inner", x))
    return _mixture(layers, _dense(layers / "out", x), lanes.next_days, curves=3)


def logged_inputs(lanes: Lanes, maths: Any = jnp) -> Any:
    """The delay and the answer time, which is NaN where it is not known."""
    took = maths.where(lanes.duration_ms > 0, maths.clip(lanes.duration_ms, 100, 60_000), maths.nan)
    return maths.log(maths.stack([lanes.days + 1e-5, took], -1))


def _inputs(lanes: Lanes, scales: Array) -> Array:
    standard = jnp.nan_to_num((logged_inputs(lanes) - scales[0]) / scales[1])
    grade = one_hot(lanes.rating.astype(int) - 1, 4)
    return jnp.concatenate([standard[..., :1], grade, standard[..., 1:]], -1)


def _dense(layers: Layers, x: Array) -> Array:
    return silu(layers.linear("linear", layers.norm("norm", x), x.shape[-1]))


def _mixture(layers: Layers, x: Array, days: Array, *, curves: int) -> Array:
    share, stability, decay = (layers.linear(name, x, curves) for name in ("share", "stability", "decay"))
    each = jnp.exp(-_positive(decay) * jnp.log1p(days[..., None] / (_positive(stability) + 1e-7)))
    return (1 - 1e-7) * (softmax(share) * each).sum(-1)


def _positive(x: Array) -> Array:
    return jnp.exp(jnp.clip(x, -25, 25))

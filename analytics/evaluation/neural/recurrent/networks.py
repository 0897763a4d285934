"""The network architectures. Each returns the recall at the next answer for every step of its input."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.nn import one_hot, sigmoid, silu, softmax

from analytics.evaluation.neural.layers import Layers, orthogonal
from analytics.evaluation.neural.recurrent.packing import PackedCards

# The last argument holds the means and standard deviations that `log_inputs` had in pretraining.
Network = Callable[[Layers, PackedCards, Array], Array]


def gru_39(layers: Layers, packed: PackedCards, scales: Array) -> Array:
    h = layers.gru("gru", jnp.stack([packed.days, packed.rating], -1), packed.is_first, 2)
    stability = _positive(layers.linear("stability", h, 1, orthogonal)[..., 0])
    return jnp.asarray((1 + 19 / 81 * packed.next_days / stability) ** -0.5)


def gru_p(layers: Layers, packed: PackedCards, scales: Array) -> Array:
    h = layers.gru("gru", jnp.stack([packed.next_days, packed.rating], -1), packed.is_first, 8)
    return sigmoid(layers.linear("recall", h, 1, orthogonal)[..., 0])


def gru_503(layers: Layers, packed: PackedCards, scales: Array) -> Array:
    x = silu(layers.linear("in", _inputs(packed, scales)[..., :-1], 7))
    x = layers.gru("gru", layers.norm("gru.norm", x), packed.is_first, 7)
    return _mixture(layers, layers.norm("last", _dense(layers / "out", x)), packed.next_days, curves=2)


def lstm(layers: Layers, packed: PackedCards, scales: Array) -> Array:
    x = _dense(layers / "second", silu(layers.linear("in", _inputs(packed, scales), 20)))
    x += layers.lstm("lower", layers.norm("lower.norm", x), packed.is_first, 20)
    x += layers.lstm("upper", layers.norm("upper.norm", x, bias=True), packed.is_first, 20)
    x += _dense(layers / "outer", _dense(layers / "inner", x))
    return _mixture(layers, _dense(layers / "out", x), packed.next_days, curves=3)


def log_inputs(packed: PackedCards, maths: Any = jnp) -> Any:
    """Return the logs of the elapsed days and of the answer time. An unknown answer time gives NaN."""
    duration_ms = maths.where(packed.duration_ms > 0, maths.clip(packed.duration_ms, 100, 60_000), maths.nan)
    return maths.log(maths.stack([packed.days + 1e-5, duration_ms], -1))


def _inputs(packed: PackedCards, scales: Array) -> Array:
    standard = jnp.nan_to_num((log_inputs(packed) - scales[0]) / scales[1])
    grade = one_hot(packed.rating.astype(int) - 1, 4)
    return jnp.concatenate([standard[..., :1], grade, standard[..., 1:]], -1)


def _dense(layers: Layers, x: Array) -> Array:
    return silu(layers.linear("linear", layers.norm("norm", x), x.shape[-1]))


def _mixture(layers: Layers, x: Array, days: Array, *, curves: int) -> Array:
    share, stability, decay = (layers.linear(name, x, curves) for name in ("share", "stability", "decay"))
    each = jnp.exp(-_positive(decay) * jnp.log1p(days[..., None] / (_positive(stability) + 1e-7)))
    return (1 - 1e-7) * (softmax(share) * each).sum(-1)


def _positive(x: Array) -> Array:
    return jnp.exp(jnp.clip(x, -25, 25))

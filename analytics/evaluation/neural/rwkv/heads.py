"""The output heads, which turn the network's output into a forgetting curve and rating probabilities."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.nn import log_softmax, relu, sigmoid

from analytics.evaluation.neural.layers import ZERO, Layers
from analytics.evaluation.neural.rwkv.sizes import Size


class Curve(NamedTuple):
    recall: Array
    uncorrected: Array
    log_shares: Array
    corrections: Array


def curve(layers: Layers, size: Size, answer: Array, seconds: Array) -> Curve:
    """Return the predicted recall `seconds` after each answer, with the terms that the loss needs."""
    grid, seconds = np.expm1(np.linspace(0, 18.5, size.curves)), jnp.maximum(seconds, 1)
    x = layers.norm("shares.norm", relu(layers.linear("shares.in", answer, size.width)), bias=True)
    log_shares = log_softmax(
        layers.linear("shares", layers.linear("shares.wide", x, size.hidden), size.curves, ZERO)
    )
    faded = np.log(0.9) * seconds[:, None] / (0.1 + grid * np.exp(3.5))
    # The probability of forgetting is summed separately, because 1 − recall is too imprecise in float32.
    kept, lost = (
        1e-5 + (1 - 2e-5) * (jnp.exp(log_shares) * each).sum(-1)
        for each in (jnp.exp(faded), -jnp.expm1(faded))
    )
    x = relu(layers.linear("corrections.in", answer, size.hidden))
    corrections = layers.linear("corrections", x, size.curves, ZERO)
    place = jnp.interp(seconds, 0.5 + grid * np.exp(2.5), np.arange(size.curves, dtype=float))
    correction = (corrections * relu(1 - abs(place[:, None] - np.arange(size.curves)))).sum(-1)
    return Curve(sigmoid(jnp.log(kept / lost) + correction), kept, log_shares, corrections)


def log_grades(layers: Layers, size: Size, query: Array) -> Array:
    return log_softmax(layers.linear("grades", relu(layers.linear("grades.in", query, size.hidden)), 4, ZERO))

"""Network layers that look up their parameters by name.

An architecture is thus a single function, which both creates the parameters and runs the network.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.nn import sigmoid
from numpy.typing import ArrayLike

Parameters = dict[str, Any]
Initialiser = Callable[[np.random.Generator, tuple[int, ...]], ArrayLike]


def uniform(random: np.random.Generator, shape: tuple[int, ...]) -> ArrayLike:
    return np.asarray(random.uniform(-1, 1, shape) / np.sqrt(shape[0]))


def orthogonal(random: np.random.Generator, shape: tuple[int, ...]) -> ArrayLike:
    left, _, right = np.linalg.svd(random.normal(size=shape), full_matrices=False)
    return np.asarray(left @ right)


def constant(value: ArrayLike) -> Initialiser:
    return lambda random, shape: np.broadcast_to(value, shape)


ZERO, ONE = constant(0), constant(1)


@dataclass(frozen=True)
class Layers:
    parameters: Parameters
    # If this is set, a missing parameter is created with its initial value when it is first requested.
    random: np.random.Generator | None = None
    prefix: str = ""

    def __truediv__(self, name: object) -> "Layers":
        return replace(self, prefix=f"{self.prefix}{name}.")

    def parameter(self, name: str, shape: tuple[int, ...], initialiser: Initialiser) -> Array:
        if self.random and self.prefix + name not in self.parameters:
            self.parameters[self.prefix + name] = np.array(initialiser(self.random, shape), np.float32)
        return jnp.asarray(self.parameters[self.prefix + name])

    def linear(
        self,
        name: str,
        x: Array,
        width: int,
        initialiser: Initialiser = uniform,
        bias: Initialiser | None = ZERO,
    ) -> Array:
        y = x @ self.parameter(f"{name}.matrix", (x.shape[-1], width), initialiser)
        return y + self.parameter(f"{name}.bias", (width,), bias) if bias else y

    def norm(self, name: str, x: Array, *, bias: bool = False, groups: int = 1) -> Array:
        grouped = x.reshape(*x.shape[:-1], groups, -1)
        centred = grouped - grouped.mean(-1, keepdims=True)
        scaled = centred * jax.lax.rsqrt((centred**2).mean(-1, keepdims=True) + 1e-5)
        y = scaled.reshape(x.shape) * self.parameter(f"{name}.gain", x.shape[-1:], ONE)
        return y + self.parameter(f"{name}.bias", x.shape[-1:], ZERO) if bias else y

    def gru(self, name: str, x: Array, is_first: Array, width: int) -> Array:
        """Run a GRU along the first axis of `x`. The state is reset to zero wherever `is_first` is set."""
        inputs, recurrent = (self / name)._gates(x, width, 3)

        def step(h: Array, row: tuple[Array, Array]) -> tuple[Array, Array]:
            h = jnp.where(row[1][:, None], 0, h)
            (r_x, z_x, n_x), (r_h, z_h, n_h) = jnp.split(row[0], 3, -1), jnp.split(recurrent(h), 3, -1)
            z = sigmoid(z_x + z_h)
            h = (1 - z) * jnp.tanh(n_x + sigmoid(r_x + r_h) * n_h) + z * h
            return h, h

        return jax.lax.scan(step, jnp.zeros((x.shape[1], width)), (inputs, is_first))[1]

    def lstm(self, name: str, x: Array, is_first: Array, width: int) -> Array:
        inputs, recurrent = (self / name)._gates(x, width, 4)

        def step(state: Array, row: tuple[Array, Array]) -> tuple[Array, Array]:
            h, c = jnp.where(row[1][:, None], 0, state)
            i, f, g, o = jnp.split(row[0] + recurrent(h), 4, -1)
            c = sigmoid(f) * c + sigmoid(i) * jnp.tanh(g)
            h = sigmoid(o) * jnp.tanh(c)
            return jnp.stack([h, c]), h

        return jax.lax.scan(step, jnp.zeros((2, x.shape[1], width)), (inputs, is_first))[1]

    def _gates(self, x: Array, width: int, count: int) -> tuple[Array, Callable[[Array], Array]]:
        """Return the input term of all gates for all steps, and a function for the hidden state's term."""
        inputs = self.linear("input", x, count * width, orthogonal)
        return inputs, lambda h: self.linear("state", h, count * width, orthogonal)


def initial_parameters(network: Callable[[Layers], Any], seed: int) -> Parameters:
    layers = Layers({}, np.random.default_rng(seed))
    jax.eval_shape(lambda: network(layers))
    return layers.parameters


def cross_entropy(recall: Array, recalled: Array) -> Array:
    return -jnp.log(jnp.maximum(jnp.where(recalled, recall, 1 - recall), 1e-7))


def compiled(*, static: int) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Return a `jax.jit` decorator that turns off XLA's YNNPACK fusions.

    Those fusions make operations on arrays as narrow as ours several times slower.
    """
    options = {"xla_cpu_experimental_ynn_fusion_type": ""}
    return partial(jax.jit, static_argnums=static, compiler_options=options)

"""Computes RWKV-7's state update, M′ = M·diag(ω) + (v − M k) k̃ᵀ, for many rows in few sequential steps.

M′ is an affine function of M. The rows are therefore split into blocks, which all run in parallel from a zero
state. An identity matrix is stacked below each block's state, and ends up as the linear map that the block
applies to its incoming state. A second pass then propagates the states from block to block.
"""

from math import gcd, isqrt
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array


class Update(NamedTuple):
    """The terms of the state update. Each array has the shape (rows, heads, channels)."""

    decay: Array
    key: Array
    written_key: Array
    value: Array


def run(update: Update, probes: Array, starts: Array, start_states: Array | None) -> tuple[Array, Array]:
    """Return M·probe for each probe of each row, where M is the state before the row, and the state after it.

    Where `starts` is set, the state is first replaced by that row of `start_states`, or by zero if that is
    None.
    """
    rows, heads, channels = update.key.shape
    length = gcd(rows, 1 << isqrt(rows).bit_length() - 1)

    def blocked(x: Array) -> Array:
        """Split the rows into blocks. The block axis comes last, so that a CPU can vectorise over it."""
        return jnp.moveaxis(x.reshape(-1, length, *x.shape[1:]), 0, -1)

    def unblocked(x: Array) -> Array:
        return jnp.moveaxis(x, -1, 0).reshape(rows, *x.shape[1:-1])

    def with_zeros_below(x: Array) -> Array:
        return jnp.concatenate([x, jnp.zeros_like(x)], 1)

    def step(
        state: Array, row: tuple[Update, Array, Array, Array | None]
    ) -> tuple[Array, tuple[Array, Array]]:
        (decay, key, written_key, value), probes, is_start, start_state = row
        state = jnp.where(is_start, 0 if start_state is None else with_zeros_below(start_state), state)
        read = _times(state, probes)
        error = with_zeros_below(value) - _times(state, key)
        state = state * decay[:, None] + error[:, :, None] * written_key[:, None]
        return state, (read, state)

    first = jnp.eye(2 * channels, channels, -channels)[None, :, :, None] * jnp.ones(
        (heads, 1, 1, rows // length)
    )
    inputs = jax.tree.map(blocked, (update, probes, starts, start_states))
    last, (reads, states) = jax.lax.scan(jax.checkpoint(step, prevent_cse=False), first, inputs)

    def propagate(entering: Array, block: Array) -> tuple[Array, Array]:
        return block[:, :channels] + entering @ block[:, channels:], entering

    _, entering = jax.lax.scan(propagate, jnp.zeros((heads, channels, channels)), jnp.moveaxis(last, -1, 0))
    entering = jnp.moveaxis(entering, 0, -1)
    reads = reads[..., :channels, :] + _times(entering, reads[..., channels:, :])
    states = states[:, :, :channels] + jnp.einsum("hijb,lhjkb->lhikb", entering, states[:, :, channels:])
    return unblocked(reads), unblocked(states)


def _times(matrices: Array, vectors: Array) -> Array:
    """Multiply matrices (heads, rows, columns, blocks) by vectors (..., heads, columns, blocks)."""
    return (matrices * vectors[..., None, :, :]).sum(-2)

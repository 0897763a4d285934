"""RWKV-7's state, M′ = M·diag(ω) + (v − M k) k̃ᵀ, over a long stream in few sequential steps.

M′ is affine in M. So all blocks of the stream run side by side from a zero state, each with an identity
matrix beneath it that becomes the block's effect on whatever state enters it. A second pass then hands
the states from block to block.
"""

from math import gcd, isqrt
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array


class Update(NamedTuple):
    """Each is rows by heads by channels."""

    decay: Array
    key: Array
    written_key: Array
    value: Array


def run(update: Update, probes: Array, starts: Array, start_states: Array | None) -> tuple[Array, Array]:
    """M·probe with the state before each row, for several probes a row, and the state after each row.

    At each of `starts`, the state is first replaced by that row's of `start_states`, or by zero.
    """
    rows, heads, channels = update.key.shape
    length = gcd(rows, 1 << isqrt(rows).bit_length() - 1)

    def blocked(x: Array) -> Array:
        """Blocks go last, where a CPU vectorises them."""
        return jnp.moveaxis(x.reshape(-1, length, *x.shape[1:]), 0, -1)

    def unblocked(x: Array) -> Array:
        return jnp.moveaxis(x, -1, 0).reshape(rows, *x.shape[1:-1])

    def beneath_zero(x: Array) -> Array:
        return jnp.concatenate([x, jnp.zeros_like(x)], 1)

    def step(
        state: Array, row: tuple[Update, Array, Array, Array | None]
    ) -> tuple[Array, tuple[Array, Array]]:
        (decay, key, written_key, value), probes, is_start, start_state = row
        state = jnp.where(is_start, 0 if start_state is None else beneath_zero(start_state), state)
        read = _times(state, probes)
        error = beneath_zero(value) - _times(state, key)
        state = state * decay[:, None] + error[:, :, None] * written_key[:, None]
        return state, (read, state)

    first = jnp.eye(2 * channels, channels, -channels)[None, :, :, None] * jnp.ones(
        (heads, 1, 1, rows // length)
    )
    inputs = jax.tree.map(blocked, (update, probes, starts, start_states))
    last, (reads, states) = jax.lax.scan(jax.checkpoint(step, prevent_cse=False), first, inputs)

    def hand_on(entering: Array, block: Array) -> tuple[Array, Array]:
        return block[:, :channels] + entering @ block[:, channels:], entering

    _, entering = jax.lax.scan(hand_on, jnp.zeros((heads, channels, channels)), jnp.moveaxis(last, -1, 0))
    entering = jnp.moveaxis(entering, 0, -1)
    reads = reads[..., :channels, :] + _times(entering, reads[..., channels:, :])
    states = states[:, :, :channels] + jnp.einsum("hijb,lhjkb->lhikb", entering, states[:, :, channels:])
    return unblocked(reads), unblocked(states)


def _times(matrices: Array, vectors: Array) -> Array:
    """Heads by rows by columns by blocks, times anything by heads by columns by blocks."""
    return (matrices * vectors[..., None, :, :]).sum(-2)

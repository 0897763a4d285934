"""Pretrains RWKV with both output heads at once, on batches that combine samples from several learners."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from analytics.evaluation.neural.layers import Layers, Parameters, compiled, cross_entropy, initial_parameters
from analytics.evaluation.neural.rwkv import heads
from analytics.evaluation.neural.rwkv.inputs import ENTITIES, InputEncoder, Reviews
from analytics.evaluation.neural.rwkv.network import ANSWER, QUERY, Grouping, body, groupings
from analytics.evaluation.neural.rwkv.sizes import SIZES, Size
from analytics.evaluation.neural.store import Weights
from analytics.evaluation.neural.trainer import Trainer, warm_cosine
from scheduling.memory.history import History


def fresh_weights(size: str, seed: int) -> Weights:
    one_answer = History.of(card=[1], at_ms=[0], day=0, rating=3, phase=0)
    reviews = InputEncoder(one_answer, seed).reviews(np.arange(1))
    network = partial(loss, size=SIZES[size], reviews=reviews, grouped=groupings(reviews.entities))
    return Weights("rwkv", initial_parameters(network, seed), size=size)


def loss(
    layers: Layers,
    size: Size,
    reviews: Reviews,
    grouped: dict[str, Grouping],
    dropout_key: Array | None = None,
) -> Array:
    x, _ = body(layers, size, jnp.asarray(reviews.features), grouped, dropout_key=dropout_key)
    curve = heads.curve(layers, size, x[ANSWER], reviews.next_seconds)
    grade = -(heads.log_grades(layers, size, x[QUERY]) * jax.nn.one_hot(reviews.rating - 1, 4)).sum(-1)
    ahead = (
        0.5 * cross_entropy(curve.recall, reviews.next_recalled)
        + 0.5 * cross_entropy(curve.uncorrected, reviews.next_recalled)
        - 1e-5 * (curve.log_shares.mean(-1) + np.log(size.curves))
        + 1e-4 * (curve.corrections**2).mean(-1)
        + 1e-3 * (jnp.diff(curve.corrections) ** 2).mean(-1)
    )
    return _mean(grade, reviews.is_target) + _mean(ahead, reviews.next_is_target)


def _mean(values: Array, is_counted: Array) -> Array:
    return jnp.where(is_counted, values, 0).sum() / jnp.maximum(is_counted.sum(), 1)


def sample(history: History, limit: int, random: np.random.Generator) -> Reviews:
    """Return at most `limit` reviews of a history.

    A longer history is sampled by whole notes, because a time window would cut off the cards' histories.
    """
    encoder = InputEncoder(history, int(random.integers(2**32)))
    notes = encoder.entities[history.in_time_order, ENTITIES.index("note")]
    chosen = np.argsort(random.permutation(notes.max() + 1)[notes], kind="stable")[:limit]
    return encoder.reviews(history.in_time_order[np.sort(chosen)])


class RwkvTrainer(Trainer):
    """Pretrains RWKV. One step is one batch."""

    default_steps = 3000

    @cached_property
    def _size(self) -> Size:
        return SIZES[str(self.start.size)]

    @cached_property
    def _optimiser(self) -> Any:
        adam = optax.adamw(
            warm_cosine(self.rate_factor * self._size.rate, self.steps), b2=0.99, weight_decay=0.01
        )
        return optax.flatten(optax.chain(optax.clip_by_global_norm(1), adam))

    def first_state(self) -> tuple[Parameters, Any]:
        return self.start.parameters, self._optimiser.init(self.start.parameters)

    def step(
        self, state: tuple[Parameters, Any], number: int, random: np.random.Generator
    ) -> tuple[Any, float]:
        size, samples, first_draw = self._size, list[Reviews](), int(random.integers(2**32))
        while room := size.batch - sum(len(each.rating) for each in samples):
            samples.append(
                sample(self.learners.drawn(first_draw + len(samples)), min(room, size.sample), random)
            )
        reviews = Reviews.joined(samples, size.batch)
        dropout_key = jax.random.key(first_draw % 2**31) if size.dropout else None
        state, value = self._gradient_step(
            state, reviews._replace(entities=None), groupings(reviews.entities), dropout_key
        )
        return state, float(value)

    @compiled(static=0)
    def _gradient_step(self, state: tuple[Parameters, Any], *batch: Any) -> tuple[Any, Array]:
        parameters, moments = state
        value, gradient = jax.value_and_grad(lambda each: loss(Layers(each), self._size, *batch))(parameters)
        change, moments = self._optimiser.update(gradient, moments, parameters)
        return (optax.apply_updates(parameters, change), moments), value

    def weights(self, state: tuple[Parameters, Any]) -> Weights:
        return replace(self.start, parameters=state[0])

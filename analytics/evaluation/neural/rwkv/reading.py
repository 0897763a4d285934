"""Predictions for one learner. The stream is read in chunks, with each entity's state carried over."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from analytics.evaluation.neural.layers import Layers, Parameters, compiled
from analytics.evaluation.neural.rwkv import heads
from analytics.evaluation.neural.rwkv.inputs import ENTITIES, Describer, Reviews
from analytics.evaluation.neural.rwkv.network import ANSWER, QUERY, Grouping, Memory, body, groupings
from analytics.evaluation.neural.rwkv.sizes import SIZES, Size
from analytics.evaluation.neural.store import Weights
from scheduling.memory.history import Floats, History, Ints


class Recall(NamedTuple):
    """Before each row of a history; NaN on first answers."""

    ahead: Floats  # As foreseen when the card's last review ended.
    at_review_time: Floats


def predicted(weights: Weights, history: History, chunk: int = 1024) -> Recall:
    describer = Describer(history, seed=0)
    reader = _Reader(weights, describer.entities.max(0) + 1, chunk)
    following, now = np.zeros((2, len(history)))
    for start in range(0, len(history), chunk):
        rows = history.in_time_order[start : start + chunk]
        following[rows], now[rows] = reader.read(describer.reviews(rows))
    return Recall(*(np.where(history.is_first, np.nan, each) for each in (np.roll(following, 1), now)))


class _Reader:
    def __init__(self, weights: Weights, entity_counts: Ints, chunk: int) -> None:
        self._size, self._chunk = SIZES[str(weights.size)], chunk
        self._parameters = jax.device_put(weights.parameters)
        self._memories = {
            entity: [_blank(self._size, entity_counts[ENTITIES.index(entity)]) for _ in range(layers)]
            for entity, layers, _ in self._size.stacks
        }

    def read(self, reviews: Reviews) -> tuple[Floats, Floats]:
        """For each review, recall at its card's next one, and just before it."""
        count, filled = len(reviews.rating), Reviews.joined([reviews], self._chunk)
        grouped, ids, before = groupings(filled.entities), {}, {}
        for entity, tables in self._memories.items():
            # Filling stands last in every grouping. It reads some entity's memory, and writes none.
            ids[entity] = reviews.entities[grouped[entity].order.clip(max=count - 1), ENTITIES.index(entity)]
            before[entity] = [Memory(*(part[ids[entity]] for part in table)) for table in tables]
        found = _read(self._parameters, self._size, filled.features, filled.next_seconds, grouped, before)
        ahead, at_once, after = jax.device_get(found)
        for entity, tables in self._memories.items():
            ends = np.flatnonzero(np.roll(grouped[entity].starts, -1)[:count])
            for part, new in zip(jax.tree.leaves(tables), jax.tree.leaves(after[entity]), strict=True):
                part[ids[entity][ends]] = new[ends]
        return ahead[:count], at_once[:count]


def _blank(size: Size, entities: int) -> Memory:
    channels = size.width // size.heads
    shapes = ((1,), (size.heads, channels, channels), (size.width,), (size.width,))
    return Memory(*(np.zeros((entities, *shape), np.float32) for shape in shapes))


@compiled(static=1)
def _read(
    parameters: Parameters,
    size: Size,
    features: Array,
    next_seconds: Array,
    grouped: dict[str, Grouping],
    before: dict[str, list[Memory]],
) -> tuple[Array, Array, dict[str, list[Memory]]]:
    layers = Layers(parameters)
    x, after = body(layers, size, features, grouped, before)
    at_once = -jnp.expm1(heads.log_grades(layers, size, x[QUERY])[:, 0])
    return heads.curve(layers, size, x[ANSWER], next_seconds).recall, at_once, after

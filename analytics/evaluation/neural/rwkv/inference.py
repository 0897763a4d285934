"""Predicts recall for one learner.

The reviews are processed in chunks, and each entity's state is carried from one chunk to the next.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from analytics.evaluation.neural.layers import Layers, Parameters, compiled
from analytics.evaluation.neural.rwkv import heads
from analytics.evaluation.neural.rwkv.inputs import ENTITIES, InputEncoder, Reviews
from analytics.evaluation.neural.rwkv.network import ANSWER, QUERY, Grouping, LayerState, body, groupings
from analytics.evaluation.neural.rwkv.sizes import SIZES, Size
from analytics.evaluation.neural.store import Weights
from scheduling.memory.history import Floats, History, Ints


class Recall(NamedTuple):
    """The predicted recall for each row of a history, with NaN for first answers."""

    ahead: Floats  # These predictions were made at the end of the card's previous review.
    at_review_time: Floats


def predicted(weights: Weights, history: History, chunk: int = 1024) -> Recall:
    encoder = InputEncoder(history, seed=0)
    predictor = _ChunkPredictor(weights, encoder.entities.max(0) + 1, chunk)
    following, now = np.zeros((2, len(history)))
    for start in range(0, len(history), chunk):
        rows = history.in_time_order[start : start + chunk]
        following[rows], now[rows] = predictor.predict(encoder.reviews(rows))
    return Recall(*(np.where(history.is_first, np.nan, each) for each in (np.roll(following, 1), now)))


class _ChunkPredictor:
    def __init__(self, weights: Weights, entity_counts: Ints, chunk: int) -> None:
        self._size, self._chunk = SIZES[str(weights.size)], chunk
        self._parameters = jax.device_put(weights.parameters)
        self._memories = {
            entity: [_zero_states(self._size, entity_counts[ENTITIES.index(entity)]) for _ in range(layers)]
            for entity, layers, _ in self._size.stacks
        }

    def predict(self, reviews: Reviews) -> tuple[Floats, Floats]:
        """Return two predictions for each review: for the card's next review, and for this review itself."""
        count, padded = len(reviews.rating), Reviews.joined([reviews], self._chunk)
        grouped, ids, before = groupings(padded.entities), {}, {}
        for entity, tables in self._memories.items():
            # The padding rows come last in every grouping. They read the state of an arbitrary entity, and
            # their results are never stored.
            ids[entity] = reviews.entities[grouped[entity].order.clip(max=count - 1), ENTITIES.index(entity)]
            before[entity] = [LayerState(*(part[ids[entity]] for part in table)) for table in tables]
        found = _predict_chunk(
            self._parameters, self._size, padded.features, padded.next_seconds, grouped, before
        )
        ahead, at_review_time, after = jax.device_get(found)
        for entity, tables in self._memories.items():
            ends = np.flatnonzero(np.roll(grouped[entity].starts, -1)[:count])
            for part, new in zip(jax.tree.leaves(tables), jax.tree.leaves(after[entity]), strict=True):
                part[ids[entity][ends]] = new[ends]
        return ahead[:count], at_review_time[:count]


def _zero_states(size: Size, entities: int) -> LayerState:
    channels = size.width // size.heads
    shapes = ((1,), (size.heads, channels, channels), (size.width,), (size.width,))
    return LayerState(*(np.zeros((entities, *shape), np.float32) for shape in shapes))


@compiled(static=1)
def _predict_chunk(
    parameters: Parameters,
    size: Size,
    features: Array,
    next_seconds: Array,
    grouped: dict[str, Grouping],
    before: dict[str, list[LayerState]],
) -> tuple[Array, Array, dict[str, list[LayerState]]]:
    layers = Layers(parameters)
    x, after = body(layers, size, features, grouped, before)
    at_review_time = -jnp.expm1(heads.log_grades(layers, size, x[QUERY])[:, 0])
    return heads.curve(layers, size, x[ANSWER], next_seconds).recall, at_review_time, after

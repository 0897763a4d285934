"""The log loss of a card model on a history, with its derivatives, computed by compiled code.

Whole cards are divided among the lanes, and each step takes one answer from every lane. A lane's state is its
card's memory state, together with the derivatives of that state with respect to the weights.
"""

from collections.abc import Hashable
from functools import cache, reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from scheduling.memory.compiling.derivatives import gradient
from scheduling.memory.compiling.expressions import Graph
from scheduling.memory.compiling.machine_code import LANES, Loop, Singles, Step
from scheduling.memory.fitting import Objective
from scheduling.memory.history import Floats, History

if TYPE_CHECKING:
    from scheduling.memory.model import CardModel

_P_LIMIT = 1e-6
_FIRST = -1.0  # This value replaces the elapsed days on a card's first answer.
_STEPS_PER_RUN = 500  # Sums in single precision would lose accuracy over more steps.


def objective(kind: type["CardModel[Any]"], history: History, sample_weights: Floats) -> Objective:
    loop, triangle = _loop(cast(Hashable, kind)), np.tril_indices(len(kind.weights))
    days = np.where(history.is_first, _FIRST, kind.clock.delays(history))
    inputs = _in_lanes(history, days, history.rating, sample_weights)

    def evaluate(w: Floats) -> tuple[float, Floats, Floats]:
        weights = np.repeat(w.astype(np.float32)[:, None], LANES, axis=1)
        state = np.ones((len(loop.step.state), LANES), np.float32)
        runs = (inputs[start : start + _STEPS_PER_RUN] for start in range(0, len(inputs), _STEPS_PER_RUN))
        sums = np.sum([loop.run(weights, each, state) for each in runs], axis=(0, 2), dtype=float)
        information = np.zeros((len(w), len(w)))
        information[triangle] = information.T[triangle] = sums[1 + len(w) :]
        return float(sums[0]), sums[1 : 1 + len(w)], information

    return evaluate


def _in_lanes(history: History, *columns: Any) -> Singles:
    """Return an array by step, column and lane. A lane that ends early is filled with uncounted answers."""
    starts = np.append(np.flatnonzero(history.is_first), len(history))
    ends = starts[np.searchsorted(starts, np.arange(LANES + 1) * len(history) // LANES)]
    inputs = np.empty((np.diff(ends).max(), len(columns), LANES), np.float32)
    inputs[:] = [[_FIRST], [3], [0]]
    for lane, (start, end) in enumerate(pairwise(ends)):
        for place, column in enumerate(columns):
            inputs[: end - start, place, lane] = column[start:end]
    return inputs


@cache
def _loop(kind: Any) -> Loop:
    """Compile one answer. Its terms are the loss, the gradient and one triangle of the Fisher information."""
    graph = Graph()
    weights = graph.inputs(len(kind.weights), varies=False)
    days, rating, sample_weight = inputs = graph.inputs(3)
    model = kind(tuple(weights))
    first = model.first_memory(rating)
    memory = first._make(graph.inputs(len(first)))
    waited = np.maximum(days, 0)
    recall = model.recall(memory, waited)
    updated = model.updated(memory, rating, waited, recall)
    next_memory = [np.where(days < 0, *pair) for pair in zip(first, updated, strict=True)]

    partials = [(gradient(each, weights), gradient(each, memory)) for each in (recall, *next_memory)]
    # `slopes[part][index]` is the derivative of a part of the memory state by a weight.
    slopes = [
        dict(zip(indices, graph.inputs(len(indices)), strict=True)) for indices in _weights_used(partials[1:])
    ]
    recall_slopes, *next_slopes = (_chain_rule(*each, slopes) for each in partials)

    p = recall.clip(_P_LIMIT, 1 - _P_LIMIT)
    precision = sample_weight / (p * (1 - p))
    scaled = [precision * recall_slopes[index] for index in range(len(weights))]
    loss = -sample_weight * np.log(np.where(rating > 1, p, 1 - p))
    error = np.where(rating > 1, p - 1, p)
    return Loop(
        Step(
            weights,
            inputs,
            state=[*memory, *(part[index] for part in slopes for index in sorted(part))],
            next_state=[*next_memory, *(part[index] for part in next_slopes for index in sorted(part))],
            terms=[
                loss,
                *(each * error for each in scaled),
                *(scaled[a] * recall_slopes[b] for a, b in zip(*np.tril_indices(len(weights)), strict=True)),
            ],
        )
    )


def _weights_used(partials: list[tuple[dict[int, Any], dict[int, Any]]]) -> list[set[int]]:
    """Return the weights on which each part of the memory state depends, directly or through other parts."""
    used = [set(by_weight) for by_weight, _ in partials]
    for _ in partials:
        used = [
            own.union(*(used[part] for part in by_part))
            for own, (_, by_part) in zip(used, partials, strict=True)
        ]
    return used


def _chain_rule(
    by_weight: dict[int, Any], by_part: dict[int, Any], slopes: list[dict[int, Any]]
) -> dict[int, Any]:
    terms = {index: [direct] for index, direct in by_weight.items()}
    for part, factor in by_part.items():
        for index, slope in slopes[part].items():
            terms.setdefault(index, []).append(factor * slope)
    return {index: reduce(np.add, each) for index, each in terms.items()}

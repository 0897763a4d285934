"""Measures how a learner had fared on the notes that are nearest in meaning to a card."""

import numpy as np

from analytics.evaluation.content.embeddings import Vectors
from scheduling.memory.history import Floats, History, Ints

NEIGHBOURS = 20
_PRIOR_WEIGHT = 2.0  # This keeps a few reviews from giving a large estimate.
_ROWS_PER_BLOCK = 256


def neighbours_error(history: History, predicted: Floats, note: Ints, vectors: Vectors) -> Floats:
    """Return, for each row, an estimate of how much too low the predicted log odds were on similar notes.

    `note` gives each row's index in `vectors`. Only reviews up to the card's previous answer are used, so the
    result is known when the card is scheduled. A note is never its own neighbour.
    """
    found, has_text = np.zeros(len(history)), history.text != ""
    rows = np.flatnonzero((history.elapsed_days > 0) & has_text)
    if not len(rows):
        return found
    # A key sorts reviews by note and then by time. The sums before a key are found by binary search.
    first_key = np.arange(len(vectors)) * len(history)
    keys = first_key[note[rows]] + history.time_rank[rows]
    order = np.argsort(keys)
    keys, rows = keys[order], rows[order]
    p = predicted[rows]
    sums = np.cumsum(np.pad([history.recalled[rows] - p, p * (1 - p)], ((0, 0), (1, 0))), axis=1)
    first_review = np.full(len(vectors), len(history))
    np.minimum.at(first_review, note[rows], history.time_rank[rows])

    for block in np.array_split(rows, -(-len(rows) // _ROWS_PER_BLOCK)):
        known_through = history.time_rank[block - 1][:, None]
        distinct, index = np.unique(note[block], return_inverse=True)
        distance = -(vectors[distinct] @ vectors.T)[index]
        distance[first_review > known_through] = np.inf
        distance[np.arange(len(block)), note[block]] = np.inf
        nearest = np.argpartition(distance, min(NEIGHBOURS, len(vectors)) - 1, axis=1)[:, :NEIGHBOURS]
        start = np.searchsorted(keys, first_key[nearest])
        end = np.searchsorted(keys, first_key[nearest] + known_through, "right")
        counts = np.isfinite(np.take_along_axis(distance, nearest, axis=1))
        residual, variance = ((sums[:, end] - sums[:, start]) * counts).sum(axis=2)
        found[block] = residual / (variance + _PRIOR_WEIGHT)
    return found

"""Adapts the `content` model, and its control, to the `Model` interface."""

from typing import Self

import numpy as np

from analytics.evaluation.backtest import BenchmarkTraining
from analytics.evaluation.content.embeddings import Vectors, embedder
from analytics.evaluation.content.neighbours import neighbours_error
from scheduling.memory import fitting
from scheduling.memory.curves import log_odds
from scheduling.memory.history import Floats, History
from scheduling.memory.maths import sigmoid
from scheduling.memory.model import Model, Training
from scheduling.memory.models.scheduling import Context

# This is the share of the neighbours' error that is added to a card's log odds.
_STRENGTH = fitting.Weight(0.3, 0.0, 1.0, spread=0.3)


class Content(Model):
    """`w` holds the fitted `Context`, the name of the embedding model and the strength of the correction."""

    name, title = "content", "Content"
    idea = "Context, corrected by earlier mistakes in its predictions for the notes nearest in meaning."
    needs_text = True

    @classmethod
    def fit(cls, training: Training) -> Self:
        assert isinstance(training, BenchmarkTraining)
        history, rows = training.history, training.history.targets
        given = (training.fit(Context), training.embedding_model)
        odds, error = (each[rows] for each in cls(given)._features(history))
        block = fitting.Block(None, history.recalled[rows], np.ones(len(rows)))
        objective = fitting.finite_difference_objective(lambda w, _: sigmoid(odds + w[0] * error), [block])
        return cls((*given, float(fitting.minimise(objective, [_STRENGTH], [_STRENGTH.default])[0])))

    def predict(self, history: History) -> Floats:
        odds, error = self._features(history)
        return np.asarray(sigmoid(odds + self.w[2] * error))

    def _features(self, history: History) -> tuple[Floats, Floats]:
        predicted = self.w[0].predict(history)
        numbers: dict[str, int] = {}  # Notes with the same text count as one.
        note = np.array([numbers.setdefault(text, len(numbers)) for text in history.text])
        return log_odds(predicted), neighbours_error(history, predicted, note, self._vectors(list(numbers)))

    def _vectors(self, texts: list[str]) -> Vectors:
        return embedder(self.w[1]).vectors(texts)


class ShuffledContent(Content):
    name, title = "content-shuffled", "Content, shuffled"
    idea = (
        "The control for Content. Each note gets the meaning of another, so any gain here is not from text."
    )

    def _vectors(self, texts: list[str]) -> Vectors:
        return np.random.default_rng(0).permutation(super()._vectors(texts))

"""The neural models, as the benchmark sees them. Naming one must not import JAX."""

from typing import Self

from analytics.evaluation.backtest import BenchmarkTraining
from analytics.evaluation.neural.store import Weights
from scheduling.memory.history import Floats, History
from scheduling.memory.model import Model, Training


def _pretrained_weights(training: Training, network: str) -> Weights:
    if not isinstance(training, BenchmarkTraining):
        raise TypeError("A neural model needs pretrained weights, so use BenchmarkBacktester.")
    return training.weight_selection.weights(network)


class Adapted(Model):
    """Starts from the shared weights for every fit. `w` holds the learner's own, alone."""

    @classmethod
    def fit(cls, training: Training) -> Self:
        from analytics.evaluation.neural.recurrent import adapting

        return cls((adapting.adapted(_pretrained_weights(training, cls.network), training.history),))

    def predict(self, history: History) -> Floats:
        from analytics.evaluation.neural.recurrent import adapting

        return adapting.predicted(self.w[0], history)


class Gru(Adapted):
    name, title, network = "gru", "GRU", "gru"
    idea = "A network of 39 parameters gives the stability for FSRS-4.5’s curve."


class GruP(Adapted):
    name, title, network = "gru-p", "GRU-P", "gru-p"
    idea = "A small network gives recall directly, with no curve."


class GruPShort(Adapted):
    name, title, network = "gru-p-short", "GRU-P short-term", "gru-p-short"
    idea = "GRU-P, reading same-day answers too."


class Gru503(Adapted):
    name, title, network = "gru-503", "GRU-503", "gru-503"
    idea = "A network mixes two curves, from exact times."


class Lstm(Adapted):
    name, title, network = "lstm", "LSTM", "lstm"
    idea = "A network mixes three curves, from exact times and answer times."


class Rwkv(Model):
    """Nothing is fitted: it adapts by reading."""

    name, title, network = "rwkv", "RWKV", "rwkv"
    idea = "One network reads all reviews, with a state for each card, note, deck and preset."

    @classmethod
    def fit(cls, training: Training) -> Self:
        return cls((_pretrained_weights(training, cls.network),))

    def predict(self, history: History) -> Floats:
        from analytics.evaluation.neural.rwkv import reading

        found = reading.predicted(self.w[0], history)
        return found.at_review_time if self.at_review_time else found.ahead


class RwkvP(Rwkv):
    name, title = "rwkv-p", "RWKV-P"
    idea = "RWKV, asked just before the answer."
    at_review_time = True

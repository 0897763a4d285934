"""Adapts the neural networks to the `Model` interface. Importing this module must not import JAX."""

from typing import Self

from analytics.evaluation.backtest import BenchmarkTraining
from analytics.evaluation.neural.store import Weights
from scheduling.memory.history import Floats, History
from scheduling.memory.model import Model, Training


def _pretrained_weights(training: Training, network: str) -> Weights:
    if not isinstance(training, BenchmarkTraining):
        raise TypeError("A neural model needs pretrained weights, so use BenchmarkBacktester.")
    return training.weight_selection.weights(network)


class FineTuned(Model):
    """A network that is fine-tuned to the learner, starting from the pretrained weights in every fit.

    The only element of `w` is the fine-tuned `Weights`.
    """

    @classmethod
    def fit(cls, training: Training) -> Self:
        from analytics.evaluation.neural.recurrent import fine_tuning

        return cls((fine_tuning.fine_tuned(_pretrained_weights(training, cls.network), training.history),))

    def predict(self, history: History) -> Floats:
        from analytics.evaluation.neural.recurrent import fine_tuning

        return fine_tuning.predicted(self.w[0], history)


class Gru(FineTuned):
    name, title, network = "gru", "GRU", "gru"
    idea = "A tiny neural network predicts how long a memory lasts, and uses FSRS-4.5’s curve."


class GruP(FineTuned):
    name, title, network = "gru-p", "GRU-P", "gru-p"
    idea = "A small neural network predicts the chance of remembering, with no curve."


class GruPShort(FineTuned):
    name, title, network = "gru-p-short", "GRU-P short-term", "gru-p-short"
    idea = "Like GRU-P, but it also reads answers given on the same day."


class Gru503(FineTuned):
    name, title, network = "gru-503", "GRU-503", "gru-503"
    idea = "A neural network mixes two forgetting curves, using the exact time of each answer."


class Lstm(FineTuned):
    name, title, network = "lstm", "LSTM", "lstm"
    idea = "A neural network mixes three forgetting curves, and also uses how long answers took."


class Rwkv(Model):
    """A network that is not fine-tuned. It adapts through its state as it processes the reviews."""

    name, title, network = "rwkv", "RWKV", "rwkv"
    idea = "One neural network reads all reviews, and keeps track of each card, note, deck and preset."

    @classmethod
    def fit(cls, training: Training) -> Self:
        return cls((_pretrained_weights(training, cls.network),))

    def predict(self, history: History) -> Floats:
        from analytics.evaluation.neural.rwkv import inference

        found = inference.predicted(self.w[0], history)
        return found.at_review_time if self.at_review_time else found.ahead


class RwkvP(Rwkv):
    name, title = "rwkv-p", "RWKV-P"
    idea = "Like RWKV, but it predicts just before you answer."
    at_review_time = True

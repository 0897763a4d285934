"""Checks the models that a researcher has written, before and after they predict."""

import re
from dataclasses import replace
from functools import cached_property

import numpy as np

from analytics.evaluation.backtest import BenchmarkBacktester
from analytics.evaluation.catalogue import MODELS
from analytics.evaluation.scoring import Score, score
from core.vocabulary import Rating
from scheduling.memory.fitting import Weight
from scheduling.memory.history import Floats, History, Ints, Mask
from scheduling.memory.model import CardModel, Clock, Model

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,39}")  # The name becomes part of a file's name.
_LEAK_CHECKS = 5


class FaultyModel(Exception):
    """Raised for a mistake in a model that Python itself does not notice."""


def check_definition(kind: type[Model]) -> None:
    name = getattr(kind, "name", None)
    if not isinstance(name, str) or not _NAME.fullmatch(name) or name == "all":
        raise FaultyModel(
            f"{kind.__name__} needs a `name` of up to 40 small letters, digits, dots, hyphens or "
            'underscores, such as "half-life".'
        )
    if name in MODELS:
        raise FaultyModel(f"The name “{name}” belongs to a built-in model. Choose another.")
    if not isinstance(kind.weights, list | tuple) or not all(
        isinstance(each, Weight) for each in kind.weights
    ):
        raise FaultyModel("`weights` must be a list in which every item is a Weight, such as [Weight(1.0)].")
    if not isinstance(kind.clock, Clock):
        raise FaultyModel("`clock` must be Clock.LONG, Clock.SHORT or Clock.EXACT.")
    if kind.__init__ is not Model.__init__:
        raise FaultyModel("A model cannot have its own `__init__`. Put constants in the class itself.")
    for index, (default, lowest, highest, spread, log_scale) in enumerate(kind.weights):
        if not lowest <= default <= highest or spread <= 0 or (log_scale and lowest <= 0):
            raise FaultyModel(
                f"Weight {index} needs a default between its bounds and a spread above 0. "
                "With `log_scale`, its lower bound must be above 0 too."
            )
    base = CardModel if issubclass(kind, CardModel) else Model
    required = ("first_memory", "recall", "updated") if base is CardModel else ("formula",)
    missing = [method for method in required if getattr(kind, method) is getattr(base, method)]
    if missing and kind.predict is Model.predict:
        raise FaultyModel(f"{kind.__name__} needs the method `{missing[0]}`.")
    if missing and kind.weights:
        raise FaultyModel(f"Weights are fitted through `{missing[0]}`, which {kind.__name__} does not have.")


def checked_backtest(history: History, kind: type[Model]) -> tuple[Floats, Score]:
    """Return the model's predictions and score, if it predicts probabilities from earlier answers alone."""
    # The model gets a copy that it cannot change, so that it cannot affect its own score or another's.
    backtester, model = BenchmarkBacktester(history := _read_only(history)), kind()
    if isinstance(model, CardModel):
        first = model.first_memory(Rating.GOOD)
        if not hasattr(first, "_fields"):
            raise FaultyModel("`first_memory` must return a NamedTuple.")
        if model.recall(first, 1.0) is None:
            raise FaultyModel("`recall` returns nothing.")
        if not hasattr(model.next_memory(first, Rating.GOOD, 1.0), "_fields"):
            raise FaultyModel("`updated` must return a NamedTuple.")
    if not isinstance(untrained := model.predict(history), np.ndarray) or untrained.shape != (len(history),):
        raise FaultyModel("`predict` must return a NumPy array with one number for each row of the history.")
    predicted = backtester.predict(kind)
    if len(wrong := predicted[~((predicted >= 0) & (predicted <= 1))]):
        raise FaultyModel(f"{kind.name} predicted a recall of {wrong[0]:g}. Recall must be from 0 to 1.")
    _check_for_leaks(backtester.trainings[-1].fit(kind), history, backtester.rows)
    return predicted, score(backtester, kind, predicted)


def _check_for_leaks(model: Model, history: History, rows: Ints) -> None:
    expected, rank = model.predict(history), history.time_rank

    def depends_on(answers: Mask, row: int) -> bool:
        opposite = np.where(history.recalled, Rating.AGAIN, Rating.GOOD)
        rating, duration_ms = (
            np.where(answers, opposite, history.rating),
            history.duration_ms + 5000 * answers,
        )
        changed = replace(history, rating=rating, duration_ms=duration_ms)
        return not np.isclose(model.predict(changed)[row], expected[row], rtol=1e-6)

    for row in rows[np.linspace(0, len(rows) - 1, _LEAK_CHECKS).astype(int)]:
        if depends_on(np.zeros(len(history), bool), row):
            raise FaultyModel(f"{model.name} gives other predictions each time. Seed its random numbers.")
        if depends_on(rank >= rank[row], row):
            raise FaultyModel(
                f"A prediction of {model.name} changes with the rating or answer time of that review, "
                "or of a later one. A model may use only earlier answers."
            )
        if not model.at_review_time and depends_on(rank > rank[row - 1], row):
            raise FaultyModel(
                f"{model.name} uses answers to other cards that were given after a card was scheduled. "
                "Set `at_review_time = True` in its class."
            )


def _read_only(history: History) -> History:
    copy = history.select(np.arange(len(history)))
    derived = [name for name, each in vars(History).items() if isinstance(each, cached_property)]
    for name in (*vars(copy), *derived):
        getattr(copy, name).flags.writeable = False
    return copy

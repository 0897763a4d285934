"""Checks the models that a researcher has written, before and after they predict."""

import re
from dataclasses import replace

import numpy as np

from analytics.evaluation.catalogue import MODELS
from core.vocabulary import Rating
from scheduling.memory.backtest import Backtester
from scheduling.memory.fitting import Weight
from scheduling.memory.history import Floats
from scheduling.memory.model import CardModel, Model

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
    if isinstance(kind.weights, Weight) or not all(isinstance(each, Weight) for each in kind.weights):
        raise FaultyModel("`weights` must be a list, such as [Weight(1.0)].")
    for index, (default, lowest, highest, spread, log_scale) in enumerate(kind.weights):
        if not lowest <= default <= highest or spread <= 0 or (log_scale and lowest <= 0):
            raise FaultyModel(
                f"Weight {index} needs a default between its bounds and a spread above 0. "
                "With `log_scale`, its lower bound must be above 0 too."
            )
    base = CardModel if issubclass(kind, CardModel) else Model
    required = ("first_memory", "recall", "updated") if base is CardModel else ("formula",)
    missing = [method for method in required if getattr(kind, method) is getattr(base, method)]
    if missing and (kind.weights or kind.predict is Model.predict):
        raise FaultyModel(f"{kind.__name__} needs the method `{missing[0]}`.")


def checked_predictions(backtester: Backtester, kind: type[Model]) -> Floats:
    """Return the backtest's predictions, if they are probabilities that do not depend on the outcome."""
    history, model = backtester.history, kind()
    if isinstance(model, CardModel):
        first = model.first_memory(Rating.GOOD)
        if not all(hasattr(each, "_fields") for each in (first, model.next_memory(first, Rating.GOOD, 1.0))):
            raise FaultyModel("`first_memory` and `updated` must return a NamedTuple.")
    predicted = backtester.predict(kind)
    if len(wrong := predicted[~((predicted >= 0) & (predicted <= 1))]):
        raise FaultyModel(f"{kind.name} predicted a recall of {wrong[0]:g}. Recall must be from 0 to 1.")
    model = backtester.trainings[-1].fit(kind)
    expected = model.predict(history)
    for row in backtester.rows[np.linspace(0, len(backtester.rows) - 1, _LEAK_CHECKS).astype(int)]:
        is_unknown = history.time_rank >= history.time_rank[row]
        changed = replace(
            history,
            rating=np.where(
                is_unknown, np.where(history.recalled, Rating.AGAIN, Rating.GOOD), history.rating
            ),
            duration_ms=history.duration_ms + 5000 * is_unknown,
        )
        if not np.isclose(model.predict(changed)[row], expected[row], rtol=1e-6):
            raise FaultyModel(
                f"A prediction of {kind.name} changes with the rating or answer time of that review, or of a "
                "later one. A model may use only earlier answers."
            )
    return predicted

"""Fits FSRS-6 to a history."""

import numpy as np

from scheduling.memory import fsrs6, fsrs6_kernel
from scheduling.memory.fitting import Prior, minimise, recency_weights
from scheduling.memory.fsrs6 import Fsrs6
from scheduling.memory.history import Floats, History, Ints

# The four first stabilities span five orders of magnitude, so they are fitted as logarithms.
_LOGGED = np.arange(21) < 4
_LOG_SPREAD = 1.5


def _to_fitted_scale(weights: tuple[float, ...]) -> Floats:
    return np.array([np.log(w) if logged else w for w, logged in zip(weights, _LOGGED, strict=True)])


_PRIOR = Prior(
    mean=_to_fitted_scale(fsrs6.DEFAULTS),
    spread=np.where(_LOGGED, _LOG_SPREAD, fsrs6.SPREAD),
    lowest=_to_fitted_scale(fsrs6.LOWEST),
    highest=_to_fitted_scale(fsrs6.HIGHEST),
)


def predict(model: Fsrs6, history: History) -> Floats:
    """Recall before each row, from the card's earlier rows alone; NaN on first answers."""
    arrays = history.is_first, history.elapsed_days, history.rating, np.zeros(len(history))
    return np.asarray(fsrs6_kernel.run(np.array(model.w), *arrays, False)[0])


def fit(history: History, targets: Ints) -> Fsrs6:
    """Fit to the given rows, which are in time order. No later answer has any influence."""
    weight = np.zeros(len(history))
    weight[targets] = recency_weights(len(targets))
    past = history.at_ms <= history.at_ms[targets[-1]]
    arrays = history.is_first[past], history.elapsed_days[past], history.rating[past], weight[past]

    def objective(x: Floats) -> tuple[float, Floats, Floats]:
        w = np.where(_LOGGED, np.exp(x), x)
        _, loss, gradient, information = fsrs6_kernel.run(w, *arrays, True)
        chain = np.where(_LOGGED, w, 1.0)
        return loss, gradient * chain, information * np.outer(chain, chain)

    x = minimise(objective, _PRIOR)
    first_ratings = history.rating[history.is_first & past]
    x[:4] = _in_rising_order(x[:4], np.bincount(first_ratings, minlength=5)[1:])
    return Fsrs6.from_any_version([round(float(w), 4) for w in np.where(_LOGGED, np.exp(x), x)])


def _in_rising_order(values: Floats, counts: Ints) -> Floats:
    """A better first rating may not mean a weaker memory. The better-attested value has its way."""
    values = values.copy()
    for index in np.argsort(-counts, kind="stable"):
        values[:index] = np.minimum(values[:index], values[index])
        values[index:] = np.maximum(values[index:], values[index])
    return values

"""Reduces one model's predictions for one learner to a `Score`.

A score can be stored as JSON, and the scores of several learners can be combined.
"""

from typing import NotRequired, TypedDict

import numpy as np

from analytics.evaluation.backtest import BenchmarkBacktester
from core.basics.days import DAY_MS
from core.vocabulary import Phase, Rating
from scheduling.memory import metrics
from scheduling.memory.history import Floats, History, Ints
from scheduling.memory.model import Model

BIN_EDGES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.875, 0.9, 0.925, 0.95, 0.97, 0.99)
CURVE_DAYS = (1, 2, 3, 5, 7, 10, 14, 21, 30, 45, 60, 90, 120, 180, 270, 365)
_MAX_PERIODS = 30


class Score(TypedDict):
    n: int
    log_loss: float
    rmse_bins: float
    auc: float | None
    # The three lists give, for each bin of predicted recall, the number of reviews, the sum of the
    # predictions and the number of passes.
    bins: list[list[float]]
    # The two lists give, for each period of consecutive days, the number of reviews and the sum of their log
    # losses.
    stretches: list[list[float]]
    curve: list[float] | None
    weights: NotRequired[str]  # This names the source of a neural model's pretrained weights.


def score(backtester: BenchmarkBacktester, kind: type[Model], predicted: Floats) -> Score:
    history, rows = backtester.history, backtester.rows
    recalled, ones = history.recalled[rows], np.ones(len(rows))
    bins, periods = np.searchsorted(BIN_EDGES, predicted, "right"), _periods(history.day[rows])
    found: Score = {
        "n": len(rows),
        "log_loss": metrics.log_loss(recalled, predicted),
        "rmse_bins": metrics.rmse_bins_of(history, rows, predicted),
        "auc": metrics.auc(recalled, predicted),
        "bins": [
            np.bincount(bins, each, len(BIN_EDGES) + 1).tolist() for each in (ones, predicted, recalled)
        ],
        "stretches": [
            np.bincount(periods, each).tolist() for each in (ones, metrics.losses(recalled, predicted))
        ],
        "curve": None
        if kind.at_review_time or kind.needs_text
        else _curve(backtester.trainings[-1].fit(kind)),
    }
    if kind.network:
        found["weights"] = backtester.weight_selection.source(kind.network)
    return found


def _periods(days: Ints) -> Ints:
    """Split the reviews into up to 30 periods of about equal size, and return each review's period number.

    A day is never split, because the outcomes of one day are correlated.
    """
    days = np.maximum.accumulate(days)
    return np.unique(np.searchsorted(days, days) * _MAX_PERIODS // len(days), return_inverse=True)[1]


def _curve(model: Model) -> list[float]:
    """Return the forgetting curve of a card that was rated Good when new, and Good three days later."""

    def recall_after(days: int) -> float:
        day, phase = np.array([0, 3, 3 + days]), [Phase.NEW, Phase.REVIEW, Phase.REVIEW]
        card = History.of(card=[1, 1, 1], at_ms=day * DAY_MS, day=day, rating=Rating.GOOD, phase=phase)
        return round(float(model.predict(card)[-1]), 5)

    return [recall_after(days) for days in CURVE_DAYS]

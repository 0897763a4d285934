"""The predictions that may be judged: only those made without knowing the answer."""

from dataclasses import dataclass, fields

import numpy as np

from analytics.evaluation.calibration import Calibration, calibrate
from core.models import Card, Review, User
from core.vocabulary import Phase, Rating
from scheduling.histories import load_history, unpack_backtest
from scheduling.memory.history import Floats, History, Ints
from scheduling.models import Backtest


@dataclass(frozen=True)
class Evidence:
    calibration: Calibration
    logged: int  # Predictions written down before the answer.
    backtested: int
    backtest_fitted: bool
    targets: int  # All answers a day or more after the last, predicted or not.


def gather_evidence(user: User) -> Evidence:
    history = _with_starts(user, load_history(user))
    live = Review.objects.owned_by(user).answers().exclude(predicted=None).order_by("pk")
    table = np.array(live.values_list("pk", "predicted")).reshape(-1, 2)
    rows = history.targets
    logged = _look_up(history.review_id[rows], table[:, 0].astype(np.int64), table[:, 1])
    predicted = logged
    if backtest := Backtest.objects.filter(learner=user).first():
        predicted = np.where(
            np.isnan(logged), _look_up(history.review_id[rows], *unpack_backtest(backtest)), logged
        )
    known, logged_count = ~np.isnan(predicted), int((~np.isnan(logged)).sum())
    return Evidence(
        calibrate(history, rows[known], predicted[known]),
        logged=logged_count,
        backtested=int(known.sum()) - logged_count,
        backtest_fitted=bool(backtest and backtest.fitted),
        targets=len(rows),
    )


def _with_starts(user: User, history: History) -> History:
    """A card that came without history gets a row for its start, so that its first answer has a delay."""
    starts = (
        Card.objects.owned_by(user).exclude(start_ms=None).values_list("source_id", "start_ms", "start_day")
    )
    card, at_ms, day = np.array(starts, dtype=np.int64).reshape(-1, 3).T
    # Where the start is an answer of the history, this repeats it on the same day and changes nothing.
    extra = History.of(card=card, at_ms=at_ms, day=day, rating=Rating.GOOD, phase=Phase.REVIEW)
    both = History(
        *(np.concatenate([getattr(history, f.name), getattr(extra, f.name)]) for f in fields(History))
    )
    return both.select(np.lexsort((both.at_ms, both.card)))


def _look_up(wanted: Ints, ascending_ids: Ints, values: Floats) -> Floats:
    """The value of each wanted id, or NaN."""
    if not len(ascending_ids):
        return np.full(len(wanted), np.nan)
    places = np.minimum(np.searchsorted(ascending_ids, wanted), len(ascending_ids) - 1)
    return np.where(ascending_ids[places] == wanted, values[places], np.nan)

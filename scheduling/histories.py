"""Reads a learner's answers, and stores and reads their backtest, as arrays."""

import numpy as np

from core.models import Review, User
from core.vocabulary import Phase
from scheduling.memory.history import Floats, History, Ints
from scheduling.models import Backtest


def load_history(user: User) -> History:
    columns = ("pk", "card", "at_ms", "study_day", "rating", "phase_before")
    rows = Review.objects.owned_by(user).answers().values_list(*columns)
    table = np.fromiter(rows.iterator(chunk_size=20_000), dtype=np.dtype((np.int64, len(columns))))
    review_id, card, at_ms, day, rating, phase = table[np.lexsort((table[:, 2], table[:, 1]))].T.copy()
    return History(review_id, card, at_ms, day, rating, was_new=phase == Phase.NEW)


def save_backtest(user: User, review_ids: Ints, predicted: Floats, *, fitted: bool) -> None:
    order = np.argsort(review_ids)
    columns = {
        "review_ids": review_ids[order].astype("<i8").tobytes(),
        "predicted": predicted[order].astype("<f8").tobytes(),
        "fitted": fitted,
    }
    Backtest.objects.update_or_create(learner=user, defaults=columns)


def unpack_backtest(backtest: Backtest) -> tuple[Ints, Floats]:
    return np.frombuffer(backtest.review_ids, "<i8"), np.frombuffer(backtest.predicted, "<f8")

"""Wraps fsrs-rs-python, the optimiser that Anki uses, as a model to compare with."""

from functools import cache

import fsrs_rs_python as peer

from scheduling.memory.models.fsrs6 import Fsrs6


def training_set(history):
    """Return an fsrs-rs training item for each review to be predicted, in time order, and each item's card
    id.
    """
    review = cache(peer.FSRSReview)
    reviews = list(map(review, history.rating.tolist(), history.elapsed_days.tolist()))
    items = [peer.FSRSItem(reviews[history.first_row[row] : row + 1]) for row in history.targets]
    return items, history.card[history.targets].tolist()


def compute_parameters(items, card_ids):
    return tuple(peer.FSRS(peer.DEFAULT_PARAMETERS).compute_parameters(items, card_ids))


class FsrsRs(Fsrs6):
    """srsweb's FSRS-6 with weights fitted by fsrs-rs. Another test checks that the formulas of both agree."""

    name = title = "fsrs-rs-python"

    @classmethod
    def fit(cls, training):
        return cls(compute_parameters(*training_set(training.history)))

"""fsrs-rs-python, the optimiser inside Anki, as a contestant."""

from functools import cache

import fsrs_rs_python as peer

from scheduling.memory.models.fsrs6 import Fsrs6


def training_set(history):
    """An item for each target, in time order, and the cards that they belong to."""
    review = cache(peer.FSRSReview)
    reviews = list(map(review, history.rating.tolist(), history.elapsed_days.tolist()))
    items = [peer.FSRSItem(reviews[history.first_row[row] : row + 1]) for row in history.targets]
    return items, history.card[history.targets].tolist()


def compute_parameters(items, card_ids):
    return tuple(peer.FSRS(peer.DEFAULT_PARAMETERS).compute_parameters(items, card_ids))


class FsrsRs(Fsrs6):
    """Its weights in our formulas, which another test holds equal to its own."""

    name = title = "fsrs-rs-python"

    @classmethod
    def fit(cls, training):
        return cls(compute_parameters(*training_set(training.history)))

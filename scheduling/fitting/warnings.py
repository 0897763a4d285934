"""Warns a learner about habits that mislead a fit."""

import numpy as np

from core.vocabulary import Rating
from scheduling.memory.history import History


def warnings_about(history: History) -> list[str]:
    """Return a warning if the learner seems to press Hard for cards that they forgot.

    Only the last 1,000 reviews are checked, so the warning goes away when the habit changes.
    """
    ratings = history.rating[history.targets[-1000:]]
    again, hard = (
        float(np.mean(ratings == each)) if len(ratings) >= 50 else 0 for each in (Rating.AGAIN, Rating.HARD)
    )
    if hard < 0.1 or again > min(0.02, hard / 8):
        return []
    return [
        f"You press Hard on {hard:.0%} of reviews and Again on {again:.1%}. Hard means that you remembered. "
        "If you forgot a card, press Again. Otherwise your memory seems better than it is, and your cards "
        "come back too late."
    ]

"""Selects the reviews on which models are scored, in the same way as srs-benchmark."""

from collections import Counter
from dataclasses import replace

import numpy as np

from core.text.plain import counted
from scheduling.memory.history import History
from scheduling.memory.split import FOLDS

MAX_ANSWERS_PER_CARD = 128


class TooLittleHistory(Exception):
    """Raised when a learner has too few reviews to be scored. The message gives the reason."""


def prepare_history(history: History, *, outlier_filter: bool, min_targets: int = FOLDS + 1) -> History:
    complete = history.complete()
    complete = complete.select(complete.position < MAX_ANSWERS_PER_CARD)
    if (found := len(complete.targets)) < min_targets:
        partial = " Cards whose first answer is missing do not count." * (len(history.targets) > found)
        raise TooLittleHistory(
            f"It takes {min_targets} reviews made a day or more after the card was last seen, "
            f"and this history has {found}.{partial}"
        )
    kept = with_outliers_marked(complete) if outlier_filter else complete
    if len(kept.targets) < min_targets:
        raise TooLittleHistory(
            f"The outlier filter leaves {len(kept.targets)} of {counted(found, 'review')}. "
            "Try --no-outlier-filter."
        )
    return kept


def with_outliers_marked(history: History) -> History:
    """Return the history with all rows of outlier cards marked.

    A card is an outlier if its first interval is very long, or is rare among the cards with the same first
    rating.
    """
    waited = history.elapsed_days > 0
    firsts = np.flatnonzero(waited & (history.count_before(waited) == 0))
    outliers = []
    for rating in (1, 2, 3, 4):
        rows = firsts[history.rating[history.first_row[firsts]] == rating]
        sizes, total, dropped = Counter(history.elapsed_days[rows].tolist()), 0, []
        for delay, size in sorted(sizes.items(), key=lambda group: (group[1], -group[0])):
            total += size
            if total < max(20, 0.05 * len(rows)) or size < 6 or delay > (365 if rating == 4 else 100):
                dropped.append(delay)
        outliers.append(history.card[rows[np.isin(history.elapsed_days[rows], dropped)]])
    return replace(history, is_outlier=np.isin(history.card, np.concatenate(outliers)))

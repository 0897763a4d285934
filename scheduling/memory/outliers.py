"""The outlier filter of srs-benchmark and of Anki's optimiser."""

from collections import Counter

import numpy as np

from scheduling.memory.history import History, Mask


def outlier_rows(history: History, *, drops_longer_first: bool) -> Mask:
    """Mark all rows of the cards whose first interval is very long, or rare for their first rating.

    Of two equally rare intervals, srs-benchmark drops the longer one first, and Anki the shorter one.
    """
    waited = history.elapsed_days > 0
    firsts = np.flatnonzero(waited & (history.count_before(waited) == 0))
    outliers, sign = [], -1 if drops_longer_first else 1
    for rating in (1, 2, 3, 4):
        rows = firsts[history.rating[history.first_row[firsts]] == rating]
        sizes, total, dropped = Counter(history.elapsed_days[rows].tolist()), 0, []
        for delay, size in sorted(sizes.items(), key=lambda group: (group[1], sign * group[0])):
            total += size
            if total < max(20, 0.05 * len(rows)) or size < 6 or delay > (365 if rating == 4 else 100):
                dropped.append(delay)
        outliers.append(history.card[rows[np.isin(history.elapsed_days[rows], dropped)]])
    return np.isin(history.card, np.concatenate(outliers))

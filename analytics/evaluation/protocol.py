"""Selects the reviews on which models are scored, in the same way as srs-benchmark."""

from dataclasses import replace

from core.text.plain import counted
from scheduling.memory.history import History
from scheduling.memory.outliers import outlier_rows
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
    return replace(history, is_outlier=outlier_rows(history, drops_longer_first=True))

"""Tells whether weights were trained on a learner, whatever file the history now comes in.

A mark is a hash of a run of consecutive answers: their delays, answer times and outcomes. It survives new
ids, a shifted clock and later reviews.
"""

from hashlib import blake2b

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from core.days import DAY_MS
from scheduling.memory.history import History

Marks = NDArray[np.uint64]

_RUN, _KEPT = 8, 64
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def all_marks(history: History) -> Marks:
    """One for the whole history, and then the runs' in time order."""
    order = history.in_time_order
    delays = np.rint(history.exact_days * DAY_MS).astype(np.int64)[order]
    answers = ((delays * 1_000_003 + history.duration_ms[order]) * 2 + history.recalled[order]).astype("<u8")
    whole = np.frombuffer(blake2b(answers.tobytes(), digest_size=8).digest(), "<u8")
    if len(history) < _RUN:
        return whole
    runs = sliding_window_view(answers, _RUN)
    # A run of like answers, such as eight new cards without answer times, could be a stranger's too.
    runs = runs[(np.diff(np.sort(runs)) > 1).sum(1) >= _RUN - 2]
    marks = np.zeros(len(runs), np.uint64)
    for column in runs.T:
        marks = (marks ^ (marks >> np.uint64(31)) ^ column) * _MIXER
    return np.concatenate([whole, marks])


def kept_marks(history: History) -> Marks:
    """Spread over the history, so that a part of it is recognised too."""
    marks = all_marks(history)
    return np.concatenate([marks[:1], marks[1 :: max(1, len(marks) // _KEPT)]])

"""Tells whether weights were trained on a learner, whatever file the history now comes in.

A mark is a hash of a few consecutive answers, without ids or dates. Runs that a stranger could have too
make no mark.
"""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from core.domain.days import DAY_MS
from scheduling.memory.history import History, Ints

Marks = NDArray[np.uint64]

_KEPT_OF_EACH_KIND = 128
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def all_marks(history: History) -> Marks:
    return np.concatenate(_kinds(history))


def kept_marks(history: History) -> Marks:
    """Spread over the history, so that a part of it is recognised too."""
    return np.concatenate([marks[:: max(1, len(marks) // _KEPT_OF_EACH_KIND)] for marks in _kinds(history)])


def _kinds(history: History) -> tuple[Marks, Marks, Marks]:
    """Stored weights hold these, so a kind may be added but never changed."""
    delays = np.rint(history.exact_days * DAY_MS).astype(np.int64)
    answers = ((delays * 1_000_003 + history.duration_ms) * 2 + history.recalled)[history.in_time_order]
    whole = np.frombuffer(blake2b(answers.astype("<i8").tobytes(), digest_size=8).digest(), "<u8")

    # Eight answers in time order: a learner has these from the first day.
    sittings = _runs(answers, 8)
    sittings = sittings[(np.diff(np.sort(sittings)) > 1).sum(1) >= 6]

    # Three long delays of one card: these survive the export of one deck, and the loss of answer times.
    rows = _runs(np.flatnonzero(delays > DAY_MS // 2), 3)
    cards = delays[rows[history.first_row[rows[:, 0]] == history.first_row[rows[:, -1]]]]
    cards = cards[np.diff(np.sort(cards % 3_600_000)).all(1)]
    return whole, _hashed(sittings), _hashed(cards)


def _runs(values: Ints, length: int) -> Ints:
    return values[np.arange(len(values) - length + 1)[:, None] + np.arange(length)]


def _hashed(runs: Ints) -> Marks:
    marks = np.zeros(len(runs), np.uint64)
    for column in runs.astype(np.uint64).T:
        marks = (marks ^ (marks >> np.uint64(31)) ^ column) * _MIXER
    return marks

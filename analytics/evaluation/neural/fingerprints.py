"""Fingerprints of a review history, which tell whether weights were trained on that learner.

A fingerprint is a hash of a few consecutive answers. It contains no ids or dates, so it matches even if the
history is read from a different file. Sequences of answers that another learner could also have produced get
no fingerprint.
"""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from core.basics.days import DAY_MS
from scheduling.memory.history import History, Ints

Fingerprints = NDArray[np.uint64]

_STORED_PER_KIND = 128
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def all_fingerprints(history: History) -> Fingerprints:
    return np.concatenate(_fingerprints_by_kind(history))


def stored_fingerprints(history: History) -> Fingerprints:
    """Return the sample of fingerprints that is stored with the weights.

    The sample is spread over the history, so that a part of the history is recognised too.
    """
    return np.concatenate(
        [
            fingerprints[:: max(1, len(fingerprints) // _STORED_PER_KIND)]
            for fingerprints in _fingerprints_by_kind(history)
        ]
    )


def _fingerprints_by_kind(history: History) -> tuple[Fingerprints, Fingerprints, Fingerprints]:
    """Return the three kinds of fingerprint: of the whole history, of consecutive answers, and of cards.

    Weight files contain these hashes, so a new kind may be added but an existing kind must never change.
    """
    delays = np.rint(history.exact_days * DAY_MS).astype(np.int64)
    answers = ((delays * 1_000_003 + history.duration_ms) * 2 + history.recalled)[history.in_time_order]
    whole = np.frombuffer(blake2b(answers.astype("<i8").tobytes(), digest_size=8).digest(), "<u8")

    # These hash eight consecutive answers, which a learner has from the first day of study.
    consecutive = _sliding_windows(answers, 8)
    consecutive = consecutive[(np.diff(np.sort(consecutive)) > 1).sum(1) >= 6]

    # These hash three long intervals of one card. They still match if only one deck is exported or the answer
    # times are lost.
    rows = _sliding_windows(np.flatnonzero(delays > DAY_MS // 2), 3)
    cards = delays[rows[history.first_row[rows[:, 0]] == history.first_row[rows[:, -1]]]]
    cards = cards[np.diff(np.sort(cards % 3_600_000)).all(1)]
    return whole, _hashed(consecutive), _hashed(cards)


def _sliding_windows(values: Ints, length: int) -> Ints:
    return values[np.arange(len(values) - length + 1)[:, None] + np.arange(length)]


def _hashed(windows: Ints) -> Fingerprints:
    fingerprints = np.zeros(len(windows), np.uint64)
    for column in windows.astype(np.uint64).T:
        fingerprints = (fingerprints ^ (fingerprints >> np.uint64(31)) ^ column) * _MIXER
    return fingerprints

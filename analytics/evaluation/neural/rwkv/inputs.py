"""Computes the network's input: 92 features for each review, and the entities that it belongs to.

An entity is a card, a note, a deck, a preset or the learner. The network keeps a state for each entity.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from core.basics.days import DAY_S
from core.vocabulary import Phase
from scheduling.memory.history import UNKNOWN, Floats, History, Ints

FEATURES = 92
ANSWER_FEATURES = slice(8, 14)  # These features reveal the answer, so they are set to zero in a query.
QUERY_FLAG = 23
RANDOM_FEATURES = slice(24, FEATURES)

_CODE_WIDTHS = {"card": 12, "note": 12, "deck": 8, "preset": 8}
_PERIODS = np.array([3, 7, 30, 100, 365, 3650, 36_500])
ENTITIES = (*_CODE_WIDTHS, "user")


class Reviews(NamedTuple):
    """The network's inputs and labels, with a row for each review. A learner's rows are in time order."""

    features: Any
    entities: Any  # There is one column of ids for each name in ENTITIES.
    rating: Any
    is_target: Any
    next_seconds: Any  # This is the time until the card's next review.
    next_recalled: Any
    next_is_target: Any

    @classmethod
    def joined(cls, learners: Sequence[Self], length: int) -> Self:
        """Concatenate several learners' reviews, and pad them to `length` with rows that are not targets.

        Each learner's entity ids get a different offset, so that the learners share no state.
        """
        room = length - sum(len(each.rating) for each in learners)
        blank = cls(*(np.zeros((room, *column.shape[1:]), column.dtype) for column in learners[0]))
        parts = [*learners, blank]
        apart = [each._replace(entities=each.entities + (n << 32)) for n, each in enumerate(parts)]
        return cls(*map(np.concatenate, zip(*apart, strict=True)))


class InputEncoder:
    """Computes the inputs for any rows of one learner's history.

    The seed determines the random code of each entity and the phases of the calendar features.
    """

    def __init__(self, history: History, seed: int) -> None:
        self._history, self._seed = history, seed
        # A card with an unknown note gets a note id of its own. All cards with an unknown deck share one deck
        # id, and likewise for presets.
        note = np.where(history.note == UNKNOWN, 2 * history.card + 1, 2 * history.note)
        ids = (history.first_row, note, history.deck, history.preset, np.zeros(len(history), np.int64))
        self.entities = np.stack([_by_first_appearance(each, history) for each in ids], 1)
        self._codes = [
            np.random.default_rng((seed, n)).random((self.entities[:, n].max() + 1, width)) // 0.25 - 1.5
            for n, width in enumerate(_CODE_WIDTHS.values())
        ]
        self._seconds = history.exact_days * DAY_S
        self._review_features = self._all_review_features()

    def reviews(self, rows: Ints) -> Reviews:
        history = self._history
        phases = np.random.default_rng(self._seed).uniform(0, 2 * np.pi, len(_PERIODS))
        days = (history.day[rows], history.day[history.first_row[rows]])
        angles = np.hstack([2 * np.pi * day[:, None] / _PERIODS + phases for day in days])
        codes = [table[self.entities[rows, n]] for n, table in enumerate(self._codes)]
        features = np.hstack(
            [self._review_features[rows], *codes, np.sin(angles), np.cos(angles)], dtype=np.float32
        )
        # Each row predicts the next one. After a card's last answer comes the first answer of another card,
        # or row 0, and first answers are not targets.
        following = (rows + 1) % len(history)
        return Reviews(
            features,
            self.entities[rows],
            history.rating[rows],
            ~history.is_first[rows],
            self._seconds[following].astype(np.float32),
            history.recalled[following],
            ~history.is_first[following],
        )

    def _all_review_features(self) -> Any:
        history, order, time_rank = self._history, self._history.in_time_order, self._history.time_rank
        days, seconds = history.elapsed_days, self._seconds
        total_days, total_seconds = (_since_first(each, history) for each in (days, np.rint(seconds)))
        previous = np.arange(len(history)) - ~history.is_first
        new_before: Ints = (np.cumsum(history.is_first[order]) - history.is_first[order])[time_rank]
        ordered_days = np.maximum.accumulate(history.day[order])
        first_today = order[np.searchsorted(ordered_days, ordered_days)][time_rank]
        clock_angles = [2 * np.pi * each / DAY_S for each in (seconds, total_seconds)]
        columns = (
            _standardised_log(1 + days, 1.51, 1.62),
            _standardised_log(1 + total_days, 2.14, 2.25),
            _standardised_log(1 + seconds, 9.96, 5.21),
            _standardised_log(1 + total_seconds, 10.86, 5.8),
            *(wave(angle) for angle in clock_angles for wave in (np.sin, np.cos)),
            np.where(
                history.duration_ms > 0, _standardised_log(10 + history.duration_ms.clip(0), 8.9, 1.07), 0
            ),
            *(history.rating == grade for grade in (1, 2, 3, 4)),
            np.where(history.is_first, Phase.NEW, history.phase) - 2,
            _standardised_log(3 + new_before - new_before[previous], 2.945, 2.011),
            _standardised_log(3 + np.maximum(time_rank - time_rank[previous] - 1, 0), 4.64, 2.59),
            _standardised_log(3 + new_before - new_before[first_today], 2.55, 1.41),
            _standardised_log(3 + time_rank - time_rank[first_today], 4.59, 1.30),
            np.log(np.log(np.e + np.diff(ordered_days, prepend=ordered_days[:1])[time_rank])),
            (history.day % 7 - 3) / 3,
            *(each == UNKNOWN for each in (history.note, history.deck, history.preset)),
            np.zeros(len(history)),
        )
        return np.stack(columns, 1, dtype=np.float32)


def _standardised_log(x: Ints | Floats, mean: float, deviation: float) -> Floats:
    return np.asarray((np.log(x) - mean) / deviation)


def _since_first(delays: Ints | Floats, history: History) -> Floats:
    total = np.cumsum(delays, dtype=float)
    return np.asarray(total - total[history.first_row])


def _by_first_appearance(ids: Ints, history: History) -> Ints:
    """Renumber `ids` in the order of their first review.

    The new numbers depend neither on the source's ids nor on later reviews.
    """
    _, firsts, places = np.unique(ids[history.in_time_order], return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(firsts))[places][history.time_rank])

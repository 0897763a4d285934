"""A learner's answers as arrays, kept in this process and brought up to date for each request.

Reading a million rows takes seconds. While the stamp of `HistoryEdition` stays, rows are only added or
undone, and one learner's are committed in the order of their ids. So it is enough to read those.
"""

import threading
from typing import Any, NamedTuple
from uuid import UUID, uuid4

import numpy as np
from django.db.models import QuerySet

from core.models import Card, HistoryEdition, Review, User
from core.search.sql import among
from scheduling.card_state.history_arrays import integer_columns
from scheduling.memory.history import Floats, Ints

MOST_ROWS_KEPT = 1_500_000  # Of 88 bytes. The latest visitor's are kept, however many they are.


class Answers(NamedTuple):
    """Parallel arrays. A card's rows stand together, oldest first. Floats are NaN where not known."""

    review_id: Ints
    card: Ints  # Its source id, which never changes.
    at_ms: Ints
    day: Ints
    rating: Ints
    phase: Ints
    duration_ms: Ints
    logged: Floats
    interval_before_s: Floats
    ahead: Floats
    desired_retention: Floats

    def select(self, rows: Any) -> "Answers":
        columns: Any = (column[rows] for column in self)
        return Answers(*columns)

    def sorted(self) -> "Answers":
        return self.select(np.lexsort((self.at_ms, self.card)))

    def joined(self, other: "Answers") -> "Answers":
        """Without sorting everything again. At the same instant, the other's row comes second."""
        if not len(other.card):
            return self
        low, high = (np.searchsorted(self.card, other.card, side) for side in ("left", "right"))
        while (is_open := low < high).any():  # Bisects each card's instants.
            middle = (low + high) // 2
            is_earlier = is_open & (self.at_ms.take(middle, mode="clip") <= other.at_ms)
            low, high = np.where(is_earlier, middle + 1, low), np.where(is_earlier, high, middle)
        pairs: Any = zip(self, other, strict=True)
        return Answers(*(np.insert(own, low, added) for own, added in pairs))


class _Copy(NamedTuple):
    stamp: UUID
    last_id: int
    answers: Answers


_copies: dict[int, _Copy] = {}  # By learner, the latest visitor last.
_copies_lock = threading.Lock()


def answers_of(user: User) -> Answers:
    """The arrays are shared between requests, and cannot be written to."""
    # The stamp is read first: rows that are newer than their stamp are only read again in vain.
    edition, copy = HistoryEdition.objects.filter(learner=user).first(), _copies.get(user.pk)
    stamp = edition.stamp if edition else uuid4()
    reviews = Review.objects.owned_by(user)
    if copy and copy.stamp == stamp:
        added = _read(reviews.answers().filter(pk__gt=copy.last_id))
        answers, last_id = copy.answers.joined(added), added.review_id.max(initial=copy.last_id)
        undone = list(reviews.filter(undone=True).values_list("pk", flat=True))
        if (is_undone := np.isin(answers.review_id, undone)).any():
            answers = answers.select(~is_undone)
    else:
        answers = _read(reviews.answers())
        last_id = answers.review_id.max(initial=0)
    for column in answers:
        column.flags.writeable = False
    _keep(user, _Copy(stamp, int(last_id), answers))
    return answers


def _read(reviews: QuerySet[Review]) -> Answers:
    whole = ("pk", "card", "at_ms", "study_day", "rating", "phase_before", "duration_ms")
    optional = ("predicted", "interval_before_s", "ahead", "desired_retention")
    # Floats hold all of these exactly, unlike source ids.
    rows: Any = reviews.values_list(*whole, *optional).iterator(chunk_size=20_000)
    table = np.fromiter(rows, np.dtype((float, len(Answers._fields)))).T
    found = Answers(*table[: len(whole)].astype(np.int64), *table[len(whole) :])
    cards = Card.objects.filter(among("pk", np.unique(found.card).tolist())).order_by("pk")
    ids, source_ids = integer_columns(cards.values_list("pk", "source_id"))
    found = found.select(np.isin(found.card, ids))  # An import may be being undone.
    return found._replace(card=source_ids[np.searchsorted(ids, found.card)]).sorted()


def _keep(user: User, copy: _Copy) -> None:
    with _copies_lock:
        _copies.pop(user.pk, None)
        rows = sum(len(each.answers.card) for each in (copy, *_copies.values()))
        while _copies and rows > MOST_ROWS_KEPT:
            rows -= len(_copies.pop(next(iter(_copies))).answers.card)
        _copies[user.pk] = copy

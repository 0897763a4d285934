"""Loads a learner's answers as arrays.

Reading a million rows takes seconds, so each web process caches them.
"""

from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from core.basics.days import Day
from core.change_feed.cache import LearnerCache
from core.change_feed.changes import FeedChanges
from core.models import Card, Review, User
from core.models.lookups import id_in
from scheduling.card_state.history_arrays import integer_columns
from scheduling.memory.history import Floats, Ints

_MAX_CACHED_ANSWERS = 1_500_000  # Each answer takes 96 bytes.


class Answers(NamedTuple):
    """A learner's answers as parallel arrays, sorted by card and then by time. Unknown floats are NaN."""

    review_id: Ints
    card: Ints  # This is the card's source id, which never changes.
    at_ms: Ints
    day: Ints
    rating: Ints
    phase: Ints
    duration_ms: Ints
    logged: Floats
    interval_before_s: Floats
    ahead: Floats
    desired_retention: Floats
    parameters: Floats  # This is the id of the parameter set that logged the prediction.

    def select(self, rows: Any) -> "Answers":
        columns: Any = (column[rows] for column in self)
        return Answers(*columns)

    def sorted(self) -> "Answers":
        return self.select(np.lexsort((self.at_ms, self.card)))

    def joined(self, other: "Answers") -> "Answers":
        """Merge two sorted sets of answers without sorting them again.

        If two rows have the same card and time, the row from `other` comes second.
        """
        if not len(other.card):
            return self
        low, high = (np.searchsorted(self.card, other.card, side) for side in ("left", "right"))
        while (is_open := low < high).any():  # This is a binary search by time within each card's rows.
            middle = (low + high) // 2
            is_earlier = is_open & (self.at_ms.take(middle, mode="clip") <= other.at_ms)
            low, high = np.where(is_earlier, middle + 1, low), np.where(is_earlier, high, middle)
        pairs: Any = zip(self, other, strict=True)
        return Answers(*(np.insert(own, low, added) for own, added in pairs))


class _AnswerCache(LearnerCache[Answers]):
    def load(self, user: User) -> Answers:
        return _read(Review.objects.owned_by(user).answers())

    def catch_up(self, value: Answers, changes: FeedChanges) -> Answers | None:
        if changes.history_was_rewritten:  # The feed does not list the reviews that were deleted.
            return None
        # The ids and the rows are read in two queries, so the second may find reviews that the first did not.
        changed_ids = list(changes.changed(Review).values_list("pk", flat=True))
        current = _read(Review.objects.answers() & changes.changed(Review))
        is_outdated = np.isin(value.review_id, [*changed_ids, *current.review_id])
        return (value.select(~is_outdated) if is_outdated.any() else value).joined(current)

    def rows_in(self, value: Answers) -> int:
        return len(value.card)


cache = _AnswerCache(_MAX_CACHED_ANSWERS)


def answers_of(user: User) -> Answers:
    """Return the user's answers. The arrays are read-only because requests share them."""
    answers = cache.get(user)
    for column in answers:
        column.flags.writeable = False
    return answers


def answers_of_cards_answered_since(user: User, day: Day) -> Answers:
    """Read all answers of these cards from the database, without keeping them. Day 0 gives every answer."""
    own = Review.objects.owned_by(user).answers()
    cards = own.filter(study_day__gte=day).values("card")
    return _read(Review.objects.answers().filter(card__in=cards) if day else own)


def look_up(wanted: Ints, ascending_ids: Ints, values: Floats) -> Floats:
    """Return the value for each id in `wanted`, or NaN for an id that is not in `ascending_ids`."""
    if not len(ascending_ids):
        return np.full(len(wanted), np.nan)
    positions = np.minimum(np.searchsorted(ascending_ids, wanted), len(ascending_ids) - 1)
    return np.where(ascending_ids[positions] == wanted, values[positions], np.nan)


def _read(reviews: QuerySet[Review]) -> Answers:
    integer_fields = ("pk", "card", "at_ms", "study_day", "rating", "phase_before", "duration_ms")
    float_fields = ("predicted", "interval_before_s", "ahead", "desired_retention", "parameters")
    # A float represents each of these columns exactly. Source ids may be too large for that, so they are read
    # separately.
    rows: Any = reviews.values_list(*integer_fields, *float_fields).iterator(chunk_size=20_000)
    table = np.fromiter(rows, np.dtype((float, len(Answers._fields)))).T
    found = Answers(*table[: len(integer_fields)].astype(np.int64), *table[len(integer_fields) :])
    cards = Card.objects.filter(id_in("pk", np.unique(found.card).tolist())).order_by("pk")
    ids, source_ids = integer_columns(cards.values_list("pk", "source_id"))
    # Some cards may have been deleted since the first query, if an import is being undone.
    found = found.select(np.isin(found.card, ids))
    return found._replace(card=source_ids[np.searchsorted(ids, found.card)]).sorted()

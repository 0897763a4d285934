"""Counts the reviews that are due on each coming day, for load balancing.

Counting them in the database for every answer would take longer the larger the collection is. So each
process keeps every scheduled card's deck and due day, and follows the change feed.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from core.basics.days import Day
from core.feed.cache import LearnerCache
from core.feed.changes import FeedChanges
from core.models import Card, Deck, User
from core.vocabulary import Phase
from scheduling.card_state.history_arrays import integer_columns
from scheduling.intervals.load_balancing import BALANCED_DAYS
from scheduling.memory.history import Ints

_MAX_CACHED_CARDS = 1_000_000  # Each cached card takes 24 bytes.
_IN_REVIEW = {"phase": Phase.REVIEW, "suspended": False, "deleted_ms": None}


class DueCards(NamedTuple):
    """Parallel arrays, with one entry for each card that is in review and not suspended."""

    ids: Ints
    deck_ids: Ints
    due_days: Ints

    def counts(self, deck_ids: Collection[int], today: Day) -> dict[Day, int]:
        """Return how many cards of these decks are due on each day that load balancing can choose."""
        days = range(today + 1, today + BALANCED_DAYS + 1)
        is_soon = (self.due_days >= days.start) & (self.due_days < days.stop)
        due = self.due_days[is_soon & np.isin(self.deck_ids, list(deck_ids))]
        return dict(zip(days, np.bincount(due - days.start, minlength=len(days)).tolist(), strict=True))


class _DueCardCache(LearnerCache[DueCards]):
    def load(self, user: User) -> DueCards:
        # Filtering by deck lets the database answer from the index `card_due` alone.
        cards = Card.objects.filter(deck__in=Deck.objects.owned_by(user), due_day__isnull=False, **_IN_REVIEW)
        return DueCards(*integer_columns(cards.values_list("pk", "deck", "due_day")).copy())

    def catch_up(self, value: DueCards, changes: FeedChanges) -> DueCards:
        rows = list(changes.changed(Card).values_list("pk", "deck", "due_day", *_IN_REVIEW))
        is_kept = ~np.isin(value.ids, [*(row[0] for row in rows), *changes.deleted_ids(Card)])
        due = [row[:3] for row in rows if row[3:] == tuple(_IN_REVIEW.values()) and None not in row[:3]]
        added = np.array(due, np.int64).reshape(-1, 3).T
        return DueCards(*(np.concatenate([old[is_kept], new]) for old, new in zip(value, added, strict=True)))

    def rows_in(self, value: DueCards) -> int:
        return len(value.ids)


_cache = _DueCardCache(_MAX_CACHED_CARDS)


def due_cards_of(user: User) -> DueCards:
    return _cache.get(user)

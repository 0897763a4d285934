"""Counts the reviews that are due on each coming day, for load balancing.

Counting them in the database for every answer would take longer the larger the collection is. So each
process keeps every scheduled card's deck and due day, and follows the change feed.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from core.basics.days import Day
from core.change_feed.changes import Cursor, FeedChanges, changes_since
from core.models import Card, Deck, User
from core.vocabulary import Phase
from scheduling.card_state.history_arrays import integer_columns
from scheduling.intervals.load_balancing import BALANCED_DAYS
from scheduling.memory.history import Ints

_MAX_CACHED_CARDS = 1_000_000  # Each cached card takes 24 bytes.
_MAX_CHANGES = 200  # If more cards than this have changed, it is faster to load them all again.
_NOT_DUE = 0  # No deck has this id.
_IN_REVIEW = {"phase": Phase.REVIEW, "suspended": False, "deleted_ms": None}


class DueCards(NamedTuple):
    """The deck and due day of each card that is in review, and their totals."""

    # The rows are the ids in ascending order, the decks and the due days. A card's deck is `_NOT_DUE`
    # once it has left review.
    cards: Ints
    by_deck: dict[int, Counter[Day]]

    @property
    def size(self) -> int:
        return len(self.cards[0])

    def counts(self, deck_ids: Collection[int], today: Day) -> dict[Day, int]:
        """Return how many cards of these decks are due on each day that load balancing can choose."""
        days = range(today + 1, today + BALANCED_DAYS + 1)
        decks = [self.by_deck[pk] for pk in deck_ids if pk in self.by_deck]
        return {day: sum([deck.get(day, 0) for deck in decks]) for day in days}

    def updated(self, changes: Mapping[int, tuple[int, Day]]) -> "DueCards":
        """Return a copy in which these cards, given by id, have this deck and due day."""
        cards, differences = self.cards.copy(), Counter[tuple[int, Day]]()
        for pk, (deck_id, day) in changes.items():
            place = int(np.searchsorted(cards[0], pk))
            if place < cards.shape[1] and cards[0, place] == pk:
                differences[int(cards[1, place]), int(cards[2, place])] -= 1
                cards[1:, place] = deck_id, day
            elif deck_id != _NOT_DUE:
                cards = np.insert(cards, place, (pk, deck_id, day), axis=1)
            differences[deck_id, day] += 1

        changed = {deck_id: Counter(self.by_deck.get(deck_id)) for deck_id, _ in differences}
        for (deck_id, day), difference in differences.items():
            changed[deck_id][day] += difference
        return DueCards(cards, self.by_deck | changed)


def _load(user: User) -> DueCards:
    # Filtering by deck lets the database answer from the index `card_due` alone.
    rows = Card.objects.filter(deck__in=Deck.objects.owned_by(user), due_day__isnull=False, **_IN_REVIEW)
    cards = integer_columns(rows.values_list("pk", "deck", "due_day"))
    by_deck: dict[int, Counter[Day]] = defaultdict(Counter)
    for deck_id, day in zip(*cards[1:].tolist(), strict=True):
        by_deck[deck_id][day] += 1
    return DueCards(np.ascontiguousarray(cards[:, np.argsort(cards[0])]), dict(by_deck))


def _caught_up(due: DueCards, changes: FeedChanges) -> DueCards | None:
    """Return the cards with the changes applied, or None if they must be loaded again."""
    rows: Any = changes.changed(Card).values_list("pk", "deck", "due_day", *_IN_REVIEW)[: _MAX_CHANGES + 1]
    found = dict.fromkeys(changes.deleted_ids(Card), (_NOT_DUE, 0))
    for pk, deck_id, day, *state in rows:
        is_due = state == list(_IN_REVIEW.values()) and None not in (deck_id, day)
        found[pk] = (deck_id, day) if is_due else (_NOT_DUE, 0)
    return due.updated(found) if len(found) <= _MAX_CHANGES else None


class _RecentLearners:
    """Holds the `DueCards` of recent learners. Threads share them, so they are replaced, never modified."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[Cursor, DueCards]] = {}  # The most recently used entry is the last.
        self._card_count = 0
        self._lock = threading.Lock()

    def get(self, user: User) -> DueCards:
        cursor, due = self._entries.get(user.pk, (None, None))
        changes = changes_since(user, cursor)
        if due and not changes.is_empty:
            due = None if changes.must_reload else _caught_up(due, changes)
        due = due or _load(user)
        self._keep(user.pk, changes.cursor, due)
        return due

    def _keep(self, user_id: int, cursor: Cursor, due: DueCards) -> None:
        """Drop the least recently used entries to make room. The newest one is kept, however large it is."""
        with self._lock:
            if user_id in self._entries:
                self._drop(user_id)
            self._card_count += due.size
            while self._entries and self._card_count > _MAX_CACHED_CARDS:
                self._drop(next(iter(self._entries)))
            self._entries[user_id] = cursor, due

    def _drop(self, user_id: int) -> None:
        _, due = self._entries.pop(user_id)
        self._card_count -= due.size


_recent_learners = _RecentLearners()


def due_cards_of(user: User) -> DueCards:
    return _recent_learners.get(user)

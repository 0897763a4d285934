"""Reads the rows from which a day's queue is built, and keeps them up to date as cards are answered."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet

from core.basics.days import DAY_S
from core.models import Card, Review
from core.vocabulary import Phase
from scheduling.queue.due import IN_STEPS, DueFilter
from scheduling.queue.orders import Entry
from scheduling.queue.tree import studied_by_deck

DeckIds = tuple[int, ...]
_SPARE_ROWS = 100  # This many more cards are read than were asked for, to replace those that are answered.


class InSteps(NamedTuple):
    """A card in its learning steps. It has no `due_ms` if its step is of a day or more."""

    pk: int
    due_ms: int | None
    last_answer_ms: int | None
    note_id: int
    deck_id: int


@dataclass
class _FirstCards:
    entries: list[Entry]
    is_all: bool


class QueueRows:
    """One learner's available cards on one day, apart from those that `condition` leaves out.

    Each list is read when it is first needed. It stays true until the learner's data is written, and after a
    usual answer `take_in` makes it true again.
    """

    def __init__(self, user_id: int, due_filter: DueFilter, condition: Q | None = None) -> None:
        self.today, self._user_id = due_filter.today, user_id
        self._due_filter, self._condition = due_filter, condition or Q()
        self._studied: list[tuple[int, int, int]] | None = None
        self._in_steps: dict[DeckIds, list[InSteps]] = {}
        self._due_reviews: dict[DeckIds, Counter[int]] = {}
        self._first_cards: dict[tuple[str, DeckIds, int | None], _FirstCards] = {}

    def studied(self) -> list[tuple[int, int, int]]:
        """Return the rows of `studied_by_deck`. A deck may have several."""
        if self._studied is None:
            self._studied = list(studied_by_deck(self._user_id, self.today))
        return self._studied

    def in_steps(self, deck_ids: DeckIds) -> list[InSteps]:
        """Return the cards in steps of under a day, and those whose longer step is due."""
        if deck_ids not in self._in_steps:
            is_wanted = Q(due_ms__isnull=False) | Q(due_day__lte=self.today)
            cards = self._available(deck_ids).filter(is_wanted, phase__in=IN_STEPS)
            self._in_steps[deck_ids] = list(map(InSteps._make, cards.values_list(*InSteps._fields)))
        return self._in_steps[deck_ids]

    def due_reviews(self, deck_ids: DeckIds) -> Counter[int]:
        if deck_ids not in self._due_reviews:
            cards = self._available(deck_ids).filter(self._due_filter.review)
            self._due_reviews[deck_ids] = Counter(dict(cards.values_list("deck").annotate(n=Count("*"))))
        return self._due_reviews[deck_ids]

    def first_cards(
        self, group: str, deck_ids: DeckIds, preset_id: int | None, order: Callable[[], list[Any]], count: int
    ) -> list[Entry]:
        """Return the first `count` cards of a group of `DueFilter`, in the order of this preset."""
        known = self._first_cards.setdefault((group, deck_ids, preset_id), _FirstCards([], is_all=False))
        if len(known.entries) < count and not known.is_all:
            cards = self._available(deck_ids).filter(getattr(self._due_filter, group))
            rows = cards.order_by(*order(), "pk").values_list(*Entry._fields)
            known.entries += map(Entry._make, rows[len(known.entries) : count + _SPARE_ROWS])
            known.is_all = len(known.entries) < count + _SPARE_ROWS
        return known.entries[:count]

    def forget_order_of_reviews(self) -> None:
        self._first_cards = {key: cards for key, cards in self._first_cards.items() if key[0] == "new"}

    def take_in(self, answer: Review, buried: Sequence[Card]) -> None:
        """Apply an answer given today, after which the card is in a short step or due on a later day."""
        card, phase = answer.card, answer.phase_before
        assert card.deck_id
        assert card.note_id
        if self._studied is not None and not answer.ahead:
            is_review = phase == Phase.REVIEW or (
                phase != Phase.NEW and (answer.interval_before_s or 0) >= DAY_S
            )
            self._studied.append((card.deck_id, phase == Phase.NEW, is_review))

        is_available = self._due_filter.is_available(card)
        was_due = is_available and phase == Phase.REVIEW and (answer.due_day_before or 0) <= self.today
        no_longer_due = [card] * was_due + [each for each in buried if each.phase == Phase.REVIEW]
        for deck_ids, counts in self._due_reviews.items():
            counts.subtract(each.deck_id for each in no_longer_due if each.deck_id in deck_ids)

        gone = {card.pk, *(each.pk for each in buried)}
        for known in self._first_cards.values():
            known.entries = [entry for entry in known.entries if entry.pk not in gone]
        for deck_ids, rows in self._in_steps.items():
            rows[:] = [row for row in rows if row.pk not in gone]
            if is_available and card.due_ms is not None and card.deck_id in deck_ids:
                rows.append(InSteps(card.pk, card.due_ms, card.last_answer_ms, card.note_id, card.deck_id))

    def _available(self, deck_ids: DeckIds) -> QuerySet[Card]:
        return self._due_filter.available(deck__in=deck_ids).filter(self._condition)

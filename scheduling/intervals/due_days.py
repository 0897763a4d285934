"""Gives load balancing what it needs to know for some cards, with a fixed number of queries."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from core.basics.days import Day
from core.models import Card
from core.vocabulary import Phase, Schedule
from scheduling.intervals.due_counts import due_cards_of
from scheduling.intervals.load_balancing import LoadBalancer
from scheduling.learner_settings import LearnerSettings


class DueDays:
    """The days on which the learner's reviews and the cards' siblings are due.

    They are read on first use, and kept. The object stays true if `record_move` and `moves_saved` are told of
    every write.
    """

    def __init__(self, settings: LearnerSettings) -> None:
        self._settings = settings
        self._unread_notes: set[int | None] = set()
        # This maps the id of each note to the due days of its cards.
        self._siblings: dict[int | None, dict[int, Day | None]] = {}
        self._stored_loads: dict[tuple[int, Day], dict[Day, int]] = {}
        # Both of these hold the moves that are not saved yet. The keys are the ids of presets and of cards.
        self._load_changes: dict[int, Counter[Day]] = defaultdict(Counter)
        self._moved_to: dict[int, Day | None] = {}

    def expect(self, cards: Iterable[Card]) -> None:
        """Read the siblings of these cards together, if one of them is needed."""
        self._unread_notes = {card.note_id for card in cards} - self._siblings.keys()

    def balancer(self, card: Card, today: Day) -> LoadBalancer:
        preset = card.live_deck.preset
        siblings = self._siblings_of(card).items()
        days = (self._moved_to.get(pk, day) for pk, day in siblings if pk != card.pk)
        return LoadBalancer(
            today,
            preset.easy_days,
            load=self._load(preset.pk, today) if self._settings.user.balances_load else None,
            sibling_days=[day for day in days if day is not None and day > today],
        )

    def record_move(self, card: Card, before: Schedule) -> None:
        """Take in the card's new schedule before it is saved, so that it counts for the next card."""
        self._moved_to[card.pk] = card.due_day
        if card.suspended or card.deleted_ms is not None:
            return
        for schedule, change in ((before, -1), (card.schedule, 1)):
            if schedule.phase == Phase.REVIEW and schedule.due_day is not None:
                self._load_changes[card.live_deck.preset_id][schedule.due_day] += change

    def moves_saved(self) -> None:
        for (preset_id, _), load in self._stored_loads.items():
            for day, change in self._load_changes[preset_id].items():
                if day in load:
                    load[day] += change
        for due_days in self._siblings.values():
            due_days.update((pk, day) for pk, day in self._moved_to.items() if pk in due_days)
        self._load_changes.clear()
        self._moved_to.clear()

    def _load(self, preset_id: int, today: Day) -> dict[Day, int]:
        if (preset_id, today) not in self._stored_loads:
            due_cards, decks_by_preset = due_cards_of(self._settings.user), defaultdict(list)
            for deck in self._settings.decks.values():
                decks_by_preset[deck.preset_id].append(deck.pk)
            self._stored_loads |= {
                (pk, today): due_cards.counts(ids, today) for pk, ids in decks_by_preset.items()
            }
        stored, changes = self._stored_loads[preset_id, today], self._load_changes[preset_id]
        return {day: count + changes.get(day, 0) for day, count in stored.items()} if changes else stored

    def _siblings_of(self, card: Card) -> dict[int, Day | None]:
        if card.note_id not in self._siblings:
            notes, self._unread_notes = {card.note_id, *self._unread_notes}, set()
            self._siblings |= {note_id: {} for note_id in notes}
            cards = Card.objects.filter(note__in=notes, suspended=False, deleted_ms=None)
            for note_id, pk, day in cards.values_list("note", "pk", "due_day"):
                self._siblings[note_id][pk] = day
        return self._siblings[card.note_id]

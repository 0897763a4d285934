"""Loads a learner's decks, presets, retention policy and plans once for each request."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from core.basics.days import Day
from core.models import Card, Deck, Preset, User
from core.models.lookups import id_in
from scheduling.context_model_stats.store import RecordStore
from scheduling.models import StudyPlan
from scheduling.retention.policy import Policy, policy_of


class LearnerSettings:
    """A learner's decks, presets, retention policy, plans and context records, each read on first use."""

    def __init__(self, user: User) -> None:
        self.user = user
        self._plans: dict[Day, list[StudyPlan]] = {}

    @cached_property
    def decks(self) -> dict[int, Deck]:
        """All decks by id, with their presets. Deleted decks are included."""
        decks = {deck.pk: deck for deck in Deck.objects.owned_by(self.user)}
        # Hundreds of decks may share one preset, which a join would decode for each of them.
        presets = {preset.pk: preset for preset in Preset.objects.owned_by(self.user)}
        for deck in decks.values():
            if deck.preset_id in presets:  # Another request may have deleted it between the two queries.
                deck.preset = presets[deck.preset_id]
        return decks

    @cached_property
    def policy(self) -> Policy:
        return policy_of(self.user)

    @cached_property
    def context_records(self) -> RecordStore | None:
        return RecordStore.of(self.user)

    def plans_on(self, day: Day) -> list[StudyPlan]:
        if day not in self._plans:
            self._plans[day] = StudyPlan.objects.in_force(self.user, day)
        return self._plans[day]

    def cards(self, card_ids: Sequence[int]) -> dict[int, Card]:
        """Return those of the cards that are in one of the learner's decks, by id, without their text."""
        return self.in_own_decks(Card.objects.filter(id_in("pk", list(card_ids))).with_note_summary())

    def in_own_decks(self, cards: Iterable[Card]) -> dict[int, Card]:
        """Return those of the cards that are in one of the learner's decks, by id, each with its deck."""
        found = {}
        for card in cards:
            if card.deck_id in self.decks:
                card.deck = self.decks[card.deck_id]
                found[card.pk] = card
        return found

"""Keeps a note's cards in step with its content. A card with nothing left to ask is hidden, never lost."""

import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from core.content.decks import ensure_deck
from core.content.notes import next_new_position, next_source_id
from core.models import Card, Deck, Note
from core.rendering.cards import card_ordinals
from core.vocabulary import NoteKind
from core.writes.writer import Writer


def ordinals_of(note: Note) -> list[int]:
    return card_ordinals(note.note_type.layout, note.fields, note.tags)


@dataclass
class CardPlan:
    """Collects what becomes of the cards of notes that changed."""

    writer: Writer
    now_ms: int
    hidden: list[Card] = field(default_factory=list)
    returned: list[Card] = field(default_factory=list)
    _fresh: list[Card] = field(default_factory=list)
    _own_decks: dict[str, Deck] = field(default_factory=dict)

    def add(self, note: Note, deck: Deck) -> None:
        position = self._next_position
        position = 1 + secrets.randbelow(position) if deck.preset.new_in_random_position else position
        self._fresh += [self._card(note, ord, deck.pk, position) for ord in ordinals_of(note)]

    def follow(
        self, note: Note, cards: Iterable[Card], ordinals_before: Collection[int], sibling: Card
    ) -> None:
        """`cards` are all of the note's, the hidden ones too. New ones go where `sibling` is."""
        by_ord, wanted = {card.ord: card for card in cards}, ordinals_of(note)
        shown = [card for card in by_ord.values() if card.deleted_ms is None]
        gone = [card for card in shown if card.ord in ordinals_before and card.ord not in wanted]
        comes = any(ord not in by_ord or ord not in ordinals_before for ord in wanted)
        if comes or len(gone) < len(shown):  # The last card stays, or its note could not be found again.
            self.hidden += gone
        for ord in wanted:
            if ord not in by_ord:
                position = self._next_position if sibling.new_position is None else sibling.new_position
                self._fresh.append(self._card(note, ord, sibling.deck_id, position))
            elif by_ord[ord].deleted_ms is not None and ord not in ordinals_before:
                self.returned.append(by_ord[ord])

    def create_cards(self) -> list[Card]:
        for source_id, card in enumerate(self._fresh, next_source_id(self.writer.user, self.now_ms)):
            card.source_id = source_id
        self.writer.create_many(self._fresh, unique="source_id")
        return self._fresh

    def home_of(self, card: Card) -> int:
        """For a card that returns: its deck may have been deleted meanwhile."""
        return (
            card.live_deck.pk
            if card.live_deck.deleted_ms is None
            else ensure_deck(self.writer, card.live_deck.name).pk
        )

    @cached_property
    def _next_position(self) -> int:
        return next_new_position(self.writer.user)

    def _card(self, note: Note, ord: int, deck_id: int | None, position: int) -> Card:
        note_type = note.note_type
        # A template may send its cards to a deck of its own.
        if name := note_type.templates[ord if note_type.kind == NoteKind.NORMAL else 0].get("deck"):
            if name not in self._own_decks:
                self._own_decks[name] = ensure_deck(self.writer, name)
            deck_id = self._own_decks[name].pk
        return Card(
            owner=self.writer.user,
            note=note,
            deck_id=deck_id,
            ord=ord,
            new_position=position,
            created_ms=self.now_ms,
        )

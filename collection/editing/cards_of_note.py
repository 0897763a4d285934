"""Updates a note's cards to match its content.

A card whose question becomes empty is hidden (marked as deleted), so it keeps its progress if the content
returns.
"""

import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from core.collection_rules.decks import ensure_deck
from core.collection_rules.notes import next_new_position
from core.collection_rules.source_ids import create_with_source_ids
from core.models import Card, Deck, Note
from core.rendering.cards import card_ordinals
from core.vocabulary import NoteKind
from core.writes.writer import Writer


def ordinals_of(note: Note) -> list[int]:
    return card_ordinals(note.note_type.layout, note.fields, note.tags)


class CardChanges(NamedTuple):
    hidden: list[Card]
    restored: list[Card]
    new_ords: list[int]


def card_changes(cards: Iterable[Card], ordinals_before: Collection[int], wanted: list[int]) -> CardChanges:
    """Return what happens to all cards of a note, including hidden ones, when it comes to need `wanted`."""
    by_ord = {card.ord: card for card in cards}
    shown = [card for card in by_ord.values() if card.deleted_ms is None]
    obsolete = [card for card in shown if card.ord in ordinals_before and card.ord not in wanted]
    gains_card = any(ord not in by_ord or ord not in ordinals_before for ord in wanted)
    if not shown and not gains_card:  # Its cards went with their templates, so it gets another.
        wanted, ordinals_before = wanted[:1] or [0], ()
    returning = [by_ord[ord] for ord in wanted if ord in by_ord and ord not in ordinals_before]
    return CardChanges(
        # A note's last card is never hidden, because the browser could not find a note without cards.
        hidden=obsolete if gains_card or len(obsolete) < len(shown) else [],
        restored=[card for card in returning if card.deleted_ms is not None],
        new_ords=[ord for ord in wanted if ord not in by_ord],
    )


@dataclass
class CardPlan:
    """Collects the cards to create, hide and restore after notes were added or changed."""

    writer: Writer
    now_ms: int
    last_position: int | None = None  # The end of the new-card queue. It is looked up if it is not given.
    hidden: list[Card] = field(default_factory=list)
    restored: list[Card] = field(default_factory=list)
    _new_cards: list[Card] = field(default_factory=list)
    _added_notes: int = 0
    _template_decks: dict[str, Deck] = field(default_factory=dict)

    def add(self, note: Note, deck: Deck) -> None:
        position = self._next_position + self._added_notes
        self._added_notes += 1
        position = 1 + secrets.randbelow(position) if deck.preset.new_in_random_position else position
        self._new_cards += [self._card(note, ord, deck.pk, position) for ord in ordinals_of(note)]

    def update(
        self, note: Note, cards: Iterable[Card], ordinals_before: Collection[int], sibling: Card
    ) -> None:
        """Plan the card changes that the note's current content requires.

        `cards` must be all cards of the note, including hidden ones. New cards take the deck and the new-card
        position of `sibling`.
        """
        changes = card_changes(cards, ordinals_before, ordinals_of(note))
        self.hidden += changes.hidden
        self.restored += changes.restored
        for ord in changes.new_ords:
            position = self._next_position if sibling.new_position is None else sibling.new_position
            self._new_cards.append(self._card(note, ord, sibling.deck_id, position))

    def create_cards(self) -> list[Card]:
        create_with_source_ids(self.writer, self._new_cards, self.now_ms)
        return self._new_cards

    def deck_id_for_restored(self, card: Card) -> int:
        """Return the id of the deck for a restored card.

        If the card's deck was deleted while the card was hidden, a deck with the same name is found or
        created.
        """
        return (
            card.live_deck.pk
            if card.live_deck.deleted_ms is None
            else ensure_deck(self.writer, card.live_deck.name).pk
        )

    @cached_property
    def _next_position(self) -> int:
        return self.last_position or next_new_position(self.writer.user)

    def _card(self, note: Note, ord: int, deck_id: int | None, position: int) -> Card:
        note_type = note.note_type
        # A template may name a deck for its cards, which overrides the given deck.
        if name := note_type.templates[ord if note_type.kind == NoteKind.NORMAL else 0].get("deck"):
            if name not in self._template_decks:
                self._template_decks[name] = ensure_deck(self.writer, name)
            deck_id = self._template_decks[name].pk
        return Card(
            owner=self.writer.user,
            note=note,
            deck_id=deck_id,
            ord=ord,
            new_position=position,
            created_ms=self.now_ms,
        )

"""Saves what `cards.py` has decided for one chunk of notes. Only "learn again" changes a schedule."""

from dataclasses import dataclass, field

from classes.delivery.context import Delivery
from classes.delivery.edition import PublishedCard
from classes.models import CardLink
from core.collection_rules.source_ids import create_with_source_ids
from core.models import Card, Note
from core.vocabulary import ReviewKind
from scheduling.actions.manual_reviews import reschedule_chunk
from scheduling.actions.rescheduling import make_new
from scheduling.card_state.replaying import replay_cards
from scheduling.intervals.step_changes import keeping_places_in_steps

LABEL_PREFIX = "Your teacher"


@dataclass
class CardWrites:
    delivery: Delivery
    placed: list[Card] = field(default_factory=list)  # These were moved or brought back.
    hidden: list[Card] = field(default_factory=list)
    hidden_notes: list[Note] = field(default_factory=list)
    restored_notes: list[Note] = field(default_factory=list)
    # The pupil can undo a removal and a reset, unlike the other writes.
    removed_notes: list[Note] = field(default_factory=list)
    removed: list[Card] = field(default_factory=list)
    relearnt: list[Card] = field(default_factory=list)
    withdrawn_links: list[CardLink] = field(default_factory=list)
    _new: list[Card] = field(default_factory=list)
    _links: list[tuple[CardLink, Card]] = field(default_factory=list)

    def create(self, note: Note, ord: int, deck_id: int | None, position: int) -> Card:
        card = Card(owner_id=note.owner_id, note=note, ord=ord, deck_id=deck_id, new_position=position)
        card.created_ms = self.delivery.now_ms
        self._new.append(card)
        return card

    def link(self, card: Card, shared: PublishedCard, version: int) -> None:
        link = CardLink(copy=self.delivery.copy, shared_card_id=shared.pk, version=version)
        link.deck_origin = shared.deck_origin
        self._links.append((link, card))

    def save(self) -> None:
        writer, now_ms = self.delivery.writer, self.delivery.now_ms
        create_with_source_ids(writer, self._new, now_ms)
        if placed := [card.pk for card in self.placed]:
            with keeping_places_in_steps(writer, Card.objects.filter(pk__in=placed)):
                writer.save_many(self.placed, ["deleted_ms", "deck_id"])
            replay_cards(writer, placed)  # The new deck may have other weights.
        writer.save_values(Card, ["deleted_ms"], [(now_ms, card.pk) for card in self.hidden])
        writer.save_values(Note, ["deleted_ms"], [(now_ms, note.pk) for note in self.hidden_notes])
        writer.save_values(Note, ["deleted_ms"], [(None, note.pk) for note in self.restored_notes])
        if self.removed_notes:
            self._save_removals()
        if self.relearnt:
            self._save_resets()
        self._save_links()

    def _save_removals(self) -> None:
        writer, recorder = self.delivery.writer, self.delivery.recorder("removal")
        recorder.assign(writer, self.removed, deleted_ms=recorder.now_ms)
        count = recorder.assign(writer, self.removed_notes, deleted_ms=recorder.now_ms)
        recorder.finish(f"{LABEL_PREFIX} removed %s", recorder.change.count + count, "note", is_deletion=True)

    def _save_resets(self) -> None:
        writer, recorder = self.delivery.writer, self.delivery.recorder("reset")
        cards = list(Card.objects.filter(pk__in=[card.pk for card in self.relearnt]))
        suspended = [card.pk for card in cards if card.suspended]
        count = reschedule_chunk(recorder, writer, cards, ReviewKind.RESET, lambda card: make_new(card, 0))
        writer.update(Card.objects.filter(pk__in=suspended), suspended=True)  # A reset unsuspends a card.
        recorder.finish(f"{LABEL_PREFIX} marked %s to learn again", recorder.change.count + count)

    def _save_links(self) -> None:
        for link, card in self._links:
            link.card_id = card.pk
        for link in self.withdrawn_links:
            link.is_withdrawn = True
        links = [*(link for link, _ in self._links), *self.withdrawn_links]
        self.delivery.writer.insert_or_update(links, ["copy_id", "shared_card_id"])
        # Undoing the import that brought these cards must no longer delete them.
        imported = [(None, card.pk) for _, card in self._links if card.imported_by_id]
        self.delivery.writer.save_values(Card, ["imported_by_id"], imported)

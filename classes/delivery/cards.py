"""Decides which of a pupil's cards are added, moved, hidden or reset to match the teacher's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from classes.delivery.card_writes import CardWrites
from classes.delivery.context import Delivery
from classes.delivery.edition import PublishedCard, PublishedNote
from classes.delivery.note_types import TypeConversion
from classes.models import CardLink, Share
from core.models import Card, Note
from core.rendering.cards import card_ordinals
from core.vocabulary import Phase


class NoteFacts(NamedTuple):
    """A pupil's note after its merge. A note that the teacher has removed is not merged."""

    shared: PublishedNote
    note: Note
    conversion: TypeConversion | None = None
    # These are the ordinals of the cards that the note's text gave before the merge, that it gives now, and
    # that the teacher's text would give.
    had_cards: frozenset[int] = frozenset()
    has_cards: frozenset[int] = frozenset()
    teacher_has: frozenset[int] = frozenset()
    is_personal: bool = False  # The pupil has edited the note, or had it before it was handed out.


class CardUpdates:
    """Decides which cards the notes of one chunk get, and collects that in `writes`."""

    def __init__(self, delivery: Delivery, links: Mapping[int, CardLink]) -> None:
        self._delivery, self._writer, self._links = delivery, delivery.writer, links
        self.writes = CardWrites(delivery)

    def is_owed(self, shared: PublishedNote) -> bool:
        """Return whether the pupil is to get a note that they lack. One that they deleted stays away."""
        released = list(filter(self._is_released, shared.cards))
        if not released or self._was_given(shared):
            return False
        conversion = self._delivery.types.conversion(self._writer, None, shared.row.type_origin)
        return any(conversion.ord_for(card.ord) is not None for card in released)

    def withdraw_removed_cards(self, shared: PublishedNote) -> None:
        """Do this for a note that the pupil has deleted for good, so that they cannot ask for those cards."""
        links = (self._active_link(card) for card in shared.cards if card.is_removed)
        self.writes.withdrawn_links += filter(None, links)

    def add(self, notes: Sequence[tuple[PublishedNote, Note, TypeConversion]]) -> None:
        for shared, note, conversion in notes:
            position = self._delivery.next_position()
            for each in filter(self._is_released, shared.cards):
                if (ord := conversion.ord_for(each.ord)) is not None:
                    deck_id = self._delivery.decks.id_for(each.deck_origin)
                    self.writes.link(
                        self.writes.create(note, ord, deck_id, position), each, shared.row.version
                    )
            if own := conversion.own_templates:
                for ord in own.intersection(card_ordinals(conversion.layout, note.fields, note.tags)):
                    self.writes.create(note, ord, deck_id, position)

    def update(self, notes: Sequence[NoteFacts]) -> None:
        if not notes:
            return
        rows = Card.objects.filter(note__in=[each.note for each in notes])
        cards_of: dict[int | None, dict[int, Card]] = defaultdict(dict)
        for card in rows:
            cards_of[card.note_id][card.ord] = card
        other_shares = Share.objects.received_by(self._writer.user).exclude(pk=self._delivery.copy.share_id)
        other_links = CardLink.objects.filter(card__in=rows, copy__share__in=other_shares, is_withdrawn=False)
        in_other_class = set(other_links.values_list("card", flat=True))
        for facts in notes:
            cards = cards_of[facts.note.pk]
            self._update(facts, cards, {ord for ord, card in cards.items() if card.pk in in_other_class})

    def _update(self, facts: NoteFacts, cards: dict[int, Card], in_other_class: set[int]) -> None:
        live = {ord for ord, card in cards.items() if card.deleted_ms is None}
        wanted, withdrawn = self._wanted_and_withdrawn(facts, cards, live)
        is_deleted_by_pupil = not live and self._was_given(facts.shared) and facts.note.deleted_ms is not None
        shown = set() if is_deleted_by_pupil else self._shown(facts, live, wanted, withdrawn - in_other_class)
        if withdrawn and not wanted and not in_other_class:
            shown = set()  # The pupil's own cards of this note go with it.
        for ord in sorted(shown):
            self._show(facts, ord, cards, wanted.get(ord))
        hidden = [cards[ord] for ord in live - shown]
        if live and not shown and facts.shared.row.is_removed:
            self.writes.removed += hidden
            self.writes.removed_notes.append(facts.note)
            return
        self.writes.hidden += hidden
        if live and not shown:
            self.writes.hidden_notes.append(facts.note)
        elif shown and facts.note.deleted_ms is not None:
            self.writes.restored_notes.append(facts.note)

    def _wanted_and_withdrawn(
        self, facts: NoteFacts, cards: dict[int, Card], live: set[int]
    ) -> tuple[dict[int, PublishedCard], set[int]]:
        """Return the teacher's cards that the pupil should have, and the ordinals of those taken back."""
        wanted, withdrawn = {}, set[int]()
        for each in facts.shared.cards:
            ord = None if each.is_removed or not facts.conversion else facts.conversion.ord_for(each.ord)
            # A release date takes back only cards into which the pupil has put no work.
            is_in_use = ord in live and (facts.is_personal or cards[ord or 0].reps > 0)
            if ord is not None and (self._is_released(each) or is_in_use):
                wanted[ord] = each
            elif link := self._active_link(each):
                self.writes.withdrawn_links.append(link)
                withdrawn.update(ord for ord, card in cards.items() if card.pk == link.card_id)
        return wanted, withdrawn

    def _shown(
        self, facts: NoteFacts, live: set[int], wanted: dict[int, PublishedCard], withdrawn: set[int]
    ) -> set[int]:
        """Return the ordinals of the cards that the note is to have."""
        gained, lost = facts.has_cards - facts.had_cards, facts.had_cards - facts.has_cards
        emptied_by_pupil = facts.teacher_has - facts.has_cards
        added_by_pupil = facts.has_cards - facts.teacher_has
        owed = {ord for ord, each in wanted.items() if self._is_card_owed(each) or ord in gained}
        own = facts.conversion.own_templates & gained if facts.conversion and live else set()
        gone = (withdrawn - added_by_pupil - wanted.keys()) | (lost - (wanted.keys() - emptied_by_pupil))
        shown = (live - gone) | (owed - emptied_by_pupil) | own
        # A note that the class still has keeps a card, even if the pupil's text gives none of the teacher's.
        return shown if shown or not wanted else live or {min(facts.has_cards or wanted)}

    def _show(self, facts: NoteFacts, ord: int, cards: dict[int, Card], shared: PublishedCard | None) -> None:
        """Make sure that the note has this card. `shared` is None for a card that is the pupil's own."""
        sibling = next((each for each in cards.values() if each.deleted_ms is None), None)
        card, link = cards.get(ord), shared and self._links.get(shared.pk)
        is_moved = shared and not (link and link.deck_origin == shared.deck_origin)
        if card is None:
            position = sibling and sibling.phase == Phase.NEW and sibling.new_position
            deck_id = self._deck_id(facts, shared, sibling)
            card = cards[ord] = self.writes.create(
                facts.note, ord, deck_id, position or self._delivery.next_position()
            )
        elif card.deleted_ms is not None or is_moved:
            place = (None, self._deck_id(facts, shared, sibling))
            if (card.deleted_ms, card.deck_id) != place:
                card.deleted_ms, card.deck_id = place
                self.writes.placed.append(card)
        if shared:
            self.writes.link(card, shared, facts.shared.row.version)
        if link and link.version < facts.shared.row.relearn_version and card.phase != Phase.NEW:
            self.writes.relearnt.append(card)

    def _deck_id(self, facts: NoteFacts, shared: PublishedCard | None, sibling: Card | None) -> int | None:
        if sibling and not shared:
            return sibling.deck_id
        shared = shared or next(each for each in facts.shared.cards if not each.is_removed)
        return self._delivery.decks.id_for(shared.deck_origin)

    def _is_released(self, card: PublishedCard) -> bool:
        return not card.is_removed and card.deck_origin not in self._delivery.unreleased

    def _active_link(self, card: PublishedCard) -> CardLink | None:
        link = self._links.get(card.pk)
        return link if link and not link.is_withdrawn else None

    def _is_card_owed(self, card: PublishedCard) -> bool:
        return self._delivery.copy.restores_deleted or not self._active_link(card)

    def _was_given(self, shared: PublishedNote) -> bool:
        return not all(map(self._is_card_owed, shared.cards))

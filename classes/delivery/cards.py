"""Adds, moves, hides and resets a pupil's cards to match the teacher's. No other step touches a schedule."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from classes.delivery.context import Delivery
from classes.delivery.edition import PublishedCard, PublishedNote
from classes.delivery.note_types import TypeConversion
from classes.models import CardLink, Share
from core.collection_rules.notes import next_source_id
from core.models import Card, Note
from core.rendering.cards import card_ordinals
from core.vocabulary import Phase, ReviewKind
from scheduling.actions.manual_reviews import reschedule_chunk
from scheduling.actions.rescheduling import make_new
from scheduling.card_state.replaying import replay_cards
from scheduling.intervals.step_changes import keeping_places_in_steps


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
    """Collects the changes for one chunk of notes, and then saves them together."""

    def __init__(self, delivery: Delivery, links: Mapping[int, CardLink]) -> None:
        self._delivery, self._writer, self._links = delivery, delivery.writer, links
        self._new: list[Card] = []
        self._placed: list[Card] = []  # These were moved or brought back.
        self._hidden: list[Card] = []
        self._hidden_notes: list[Note] = []
        self._removed: list[tuple[Note, list[Card]]] = []
        self._shown_notes: list[Note] = []
        self._relearnt: list[Card] = []
        self._given: list[tuple[PublishedCard, Card, int]] = []  # The number is the note's version.
        self._withdrawn: list[int] = []

    def is_owed(self, shared: PublishedNote) -> bool:
        """Return whether the pupil is to get a note that they lack. One that they deleted stays away."""
        if shared.row.is_removed or self._was_given(shared):
            self._withdrawn += [
                link.pk for card in shared.cards if card.is_removed and (link := self._active_link(card))
            ]
            return False
        conversion = None
        for card in filter(self._is_released, shared.cards):
            conversion = conversion or self._delivery.types.conversion(
                self._writer, None, shared.row.type_origin
            )
            if conversion.ord_for(card.ord) is not None:
                return True
        return False

    def add(self, notes: Sequence[tuple[PublishedNote, Note, TypeConversion]]) -> None:
        for shared, note, conversion in notes:
            position = self._delivery.next_position()
            for each in filter(self._is_released, shared.cards):
                if (ord := conversion.ord_for(each.ord)) is not None:
                    card = self._create(note, ord, self._delivery.decks.id_for(each.deck_origin), position)
                    self._given.append((each, card, shared.row.version))
            if own := conversion.own_templates:
                for ord in own.intersection(card_ordinals(conversion.layout, note.fields, note.tags)):
                    self._create(note, ord, self._new[-1].deck_id, position)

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
        if shown or not live:
            self._hidden += hidden
            self._shown_notes += [facts.note] if shown and facts.note.deleted_ms else []
        elif facts.shared.row.is_removed:
            self._removed.append((facts.note, hidden))
        else:
            self._hidden += hidden
            self._hidden_notes.append(facts.note)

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
                self._withdrawn.append(link.pk)
                withdrawn.update(ord for ord, card in cards.items() if card.pk == link.card_id)
        return wanted, withdrawn

    def _shown(
        self, facts: NoteFacts, live: set[int], wanted: dict[int, PublishedCard], withdrawn: set[int]
    ) -> set[int]:
        """Return the ordinals of the cards that the note is to have."""
        gained, lost = facts.has_cards - facts.had_cards, facts.had_cards - facts.has_cards
        emptied_by_pupil, added_by_pupil = (
            facts.teacher_has - facts.has_cards,
            facts.has_cards - facts.teacher_has,
        )
        owed = {ord for ord, each in wanted.items() if self._is_card_owed(each) or ord in gained}
        own = facts.conversion.own_templates & gained if facts.conversion and live else set()
        gone = (withdrawn - added_by_pupil - wanted.keys()) | (lost - (wanted.keys() - emptied_by_pupil))
        shown = (live - gone) | (owed - emptied_by_pupil) | own
        # A note that the class still has keeps a card, even if the pupil's text gives none of the teacher's.
        return shown if shown or not wanted else live or {min(facts.has_cards or wanted)}

    def _show(self, facts: NoteFacts, ord: int, cards: dict[int, Card], shared: PublishedCard | None) -> None:
        card, decks = cards.get(ord), self._delivery.decks
        link = self._links.get(shared.pk) if shared else None
        sibling = next((each for each in cards.values() if each.deleted_ms is None), None)
        if (
            card
            and card.deleted_ms is None
            and (not shared or (link and link.deck_origin == shared.deck_origin))
        ):
            deck_id = card.deck_id
        elif shared or not sibling:
            deck_id = decks.id_for(
                (shared or next(each for each in facts.shared.cards if not each.is_removed)).deck_origin
            )
        else:
            deck_id = sibling.deck_id
        if card is None:
            position = sibling.new_position if sibling and sibling.phase == Phase.NEW else None
            card = cards[ord] = self._create(
                facts.note, ord, deck_id, position or self._delivery.next_position()
            )
        elif card.deleted_ms is not None or card.deck_id != deck_id:
            card.deleted_ms, card.deck_id = None, deck_id
            self._placed.append(card)
        if shared:
            self._given.append((shared, card, facts.shared.row.version))
            if link and link.version < facts.shared.row.relearn_version and card.phase != Phase.NEW:
                self._relearnt.append(card)

    def save(self) -> None:
        writer, now_ms = self._writer, self._delivery.now_ms
        if self._new:
            for source_id, card in enumerate(self._new, next_source_id(writer.user, now_ms)):
                card.source_id = source_id
            writer.create_many(self._new, unique="source_id")
        if placed := [card.pk for card in self._placed]:
            with keeping_places_in_steps(writer, Card.objects.filter(pk__in=placed)):
                writer.save_many(self._placed, ["deleted_ms", "deck_id"])
            replay_cards(writer, placed)  # The new deck may have other weights.
        for model, rows, deleted_ms in (
            (Card, self._hidden, now_ms),
            (Note, self._hidden_notes, now_ms),
            (Note, self._shown_notes, None),
        ):
            writer.save_values(model, ["deleted_ms"], [(deleted_ms, row.pk) for row in rows])
        self._save_removals()
        self._save_resets()
        self._save_links()

    def _save_removals(self) -> None:
        if self._removed:
            recorder = self._delivery.recorder("removal")
            cards = [card for _, own in self._removed for card in own]
            recorder.assign(self._writer, cards, deleted_ms=recorder.now_ms)
            count = recorder.assign(
                self._writer, [note for note, _ in self._removed], deleted_ms=recorder.now_ms
            )
            recorder.finish(
                "Your teacher removed %s", recorder.change.count + count, "note", is_deletion=True
            )

    def _save_resets(self) -> None:
        if self._relearnt:
            cards = list(Card.objects.filter(pk__in=[card.pk for card in self._relearnt]))
            suspended, recorder = (
                [card.pk for card in cards if card.suspended],
                self._delivery.recorder("reset"),
            )
            count = reschedule_chunk(
                recorder, self._writer, cards, ReviewKind.RESET, lambda card: make_new(card, 0)
            )
            self._writer.update(Card.objects.filter(pk__in=suspended), suspended=True)  # A reset unsuspends.
            recorder.finish("Your teacher marked %s to learn again", recorder.change.count + count)

    def _save_links(self) -> None:
        links = [
            CardLink(
                copy=self._delivery.copy,
                shared_card_id=shared.pk,
                card_id=card.pk,
                version=version,
                deck_origin=shared.deck_origin,
            )
            for shared, card, version in self._given
        ]
        self._writer.insert_or_update(links, ["copy_id", "shared_card_id"])
        CardLink.objects.filter(pk__in=self._withdrawn).update(is_withdrawn=True)
        # Undoing the import that brought these cards must no longer delete them.
        imported = [(None, card.pk) for _, card, _ in self._given if card.imported_by_id]
        self._writer.save_values(Card, ["imported_by_id"], imported)

    def _create(self, note: Note, ord: int, deck_id: int | None, position: int) -> Card:
        card = Card(owner=self._writer.user, note=note, ord=ord, deck_id=deck_id, new_position=position)
        card.created_ms = self._delivery.now_ms
        self._new.append(card)
        return card

    def _is_released(self, card: PublishedCard) -> bool:
        return not card.is_removed and card.deck_origin not in self._delivery.unreleased

    def _active_link(self, card: PublishedCard) -> CardLink | None:
        link = self._links.get(card.pk)
        return link if link and not link.is_withdrawn else None

    def _is_card_owed(self, card: PublishedCard) -> bool:
        return self._delivery.copy.restores_deleted or not self._active_link(card)

    def _was_given(self, shared: PublishedNote) -> bool:
        return bool(self._links) and not all(map(self._is_card_owed, shared.cards))

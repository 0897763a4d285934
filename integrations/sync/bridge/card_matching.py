"""Decides which of our cards each card of a device is.

Anki allows cards that our tables do not, such as two for the same template of a note. Such a card stays in
the mirror alone, and its answers are kept on a card that is only history.
"""

from dataclasses import dataclass, field

from collection.formats.anki.cards import CardRow
from collection.formats.records import CardRecord
from collection.importing.log_ids import TIME_BASED_IDS
from core.collection_rules.cards import keep_as_history
from core.collection_rules.source_ids import take_source_id
from core.models import Card, Note
from core.models.lookups import id_in
from integrations.sync.bridge import merging
from integrations.sync.bridge.card_values import their_record
from integrations.sync.bridge.context import Bridge
from integrations.sync.mirror.log import CARD
from integrations.sync.models import Link
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.rows import valid_card

NO_NOTE = "Cards whose note is missing (their answers are kept)"
TWICE = "Cards that a note has twice (their answers are kept)"


@dataclass(slots=True)
class SentCard:
    """The row of a card that a device has sent, and our note for it."""

    row: CardRow
    record: CardRecord
    note_id: int


@dataclass(slots=True)
class Match:
    anki_id: int
    sent: SentCard | None  # This is None if only log rows have come, or if our tables cannot hold the card.
    card: Card | None = None
    link: Link | None = None
    taken: set[str] = field(default_factory=set)  # These are the keys in which the device's values win.


class CardMatcher:
    def __init__(self, bridge: Bridge, sent_ids: list[int], logged_ids: list[int]) -> None:
        self._bridge, self._links, store = bridge, bridge.links(Kind.CARD), bridge.store
        self._ids = sorted({*sent_ids, *logged_ids})
        store.load(Kind.CARD, self._ids)
        self._links.load_anki_ids(self._ids)
        self._rows = {pk: valid_card(value) for pk in sent_ids if (value := store.get(Kind.CARD, pk))}
        self._note_ids = self._live_notes({row.nid for row in self._rows.values()})
        linked_ids = [link.row_id for link in self._links.loaded()]
        queries = (
            Card.objects.filter(id_in("pk", linked_ids)),
            Card.objects.filter(id_in("note", list(self._note_ids.values()))).exclude(
                id_in("pk", linked_ids)
            ),
            Card.objects.owned_by(bridge.user).filter(id_in("source_id", self._ids), note=None),
        )
        self._cards = {card.pk: card for cards in queries for card in cards}
        self._by_source_id = {card.source_id: card for card in self._cards.values()}
        self._by_place = {(card.note_id, card.ord): card for card in self._cards.values() if card.note_id}
        bridge.load_for_sending(Kind.CARD, {pk: card.source_id for pk, card in self._cards.items()})

    def matches(self) -> list[Match]:
        return [self._match(anki_id) for anki_id in self._ids]

    def free_places(self, matches: list[Match], *, is_upload: bool) -> None:
        """Give each sent card the template that it asks for, or else leave the card out."""
        moving = [match for match in matches if match.sent and not _stays_in_place(match, match.sent)]
        released = [match.card for match in moving if match.card and match.card.note_id]
        places = {place: card for place, card in self._by_place.items() if card not in released}
        claimed = set()
        for match in moving:
            assert match.sent
            holder = places.get(place := (match.sent.note_id, match.sent.record.ord))
            if place in claimed or (holder and self._is_in_use(holder) and (is_upload or holder.reps)):
                if is_upload:
                    self._bridge.leave_out(TWICE, match.anki_id)
                else:  # Both sides have made the card. The one that was studied first stays.
                    self._bridge.store.add_grave(Kind.CARD, match.anki_id)
                match.sent = None
                if match.link:
                    merging.forget_base(match.link)
            else:
                claimed.add(place)
                released += [holder] if holder else []
        if released:
            keep_as_history(
                self._bridge.writer, Card.objects.filter(id_in("pk", [card.pk for card in released]))
            )
        placed = {match.card for match in moving if match.sent}
        for card in released:
            card.note_id = None
            if card not in placed:
                card.deck_id = None
        for match in matches:
            if match.card in released and match.card not in placed:
                match.sent = None

    def _is_in_use(self, card: Card) -> bool:
        return card.deleted_ms is None and self._bridge.is_in_mirror(Kind.CARD, card.pk)

    def _mirror_knows(self, card: Card, link: Link) -> bool:
        """An upload has no graves, but its log still has the answers to each deleted card."""
        if self._bridge.store.entry(Kind.CARD, link.anki_id):
            return True
        rows = map(self._bridge.log.get, card.reviews.values_list("at_ms", flat=True))
        return any(row and row[CARD] == link.anki_id for row in rows)

    def _live_notes(self, anki_ids: set[int]) -> dict[int, int]:
        """Return the id of our note for each of these Anki ids, unless that note is deleted."""
        links = self._bridge.links(Kind.NOTE)
        links.load_anki_ids(anki_ids)
        linked = {link.row_id: pk for pk in anki_ids if (link := links.of_anki_id(pk))}
        live = Note.objects.live().filter(id_in("pk", list(linked))).values_list("pk", flat=True)
        return {linked[pk]: pk for pk in live}

    def _match(self, anki_id: int) -> Match:
        sent, link = self._sent_card(anki_id), self._links.of_anki_id(anki_id)
        if link and (card := self._cards.get(link.row_id)):
            if sent and card.note_id is None and link.since is not None:
                sent = None  # Its template was removed here, and its grave is about to be sent.
            if not sent or card.note_id in (None, sent.note_id):
                return Match(anki_id, sent, card, link)
            # Two cards were made in the same millisecond, one on each side. Ours is sent under another id.
            self._links.drop(link)
            self._bridge.send_again(Card, [card.pk])
        if card := self._same_card(anki_id, sent):
            take_source_id(self._bridge.writer, card, anki_id)
            return Match(anki_id, sent, card, self._links.add(anki_id, card.pk))
        return Match(anki_id, sent)

    def _sent_card(self, anki_id: int) -> SentCard | None:
        if (row := self._rows.get(anki_id)) is None:
            return None
        if row.nid in self._note_ids:
            return SentCard(row, their_record(self._bridge, row), self._note_ids[row.nid])
        note = self._bridge.store.entry(Kind.NOTE, row.nid)
        if note and (note.is_grave or self._bridge.links(Kind.NOTE).of_anki_id(row.nid)):
            self._bridge.store.add_grave(Kind.CARD, anki_id)  # Its note was deleted before the device knew.
        else:
            self._bridge.leave_out(NO_NOTE, anki_id)
        return None

    def _same_card(self, anki_id: int, sent: SentCard | None) -> Card | None:
        """Find the card that an earlier import of the same collection or of its review log has made."""
        same_id = self._by_source_id.get(anki_id)
        if sent and (sibling := self._by_place.get((sent.note_id, sent.record.ord))):
            link = self._links.of_row(sibling.pk)
            if not (link and self._mirror_knows(sibling, link)) and (
                sibling.deleted_ms is None or sibling == same_id
            ):
                return sibling
        if same_id and not self._links.of_row(same_id.pk) and anki_id in TIME_BASED_IDS:
            return same_id if same_id.note_id in (None, sent and sent.note_id) else None
        return None


def _stays_in_place(match: Match, sent: SentCard) -> bool:
    card = match.card
    if card is None or card.note_id is None:
        return False
    return "ord" not in match.taken or card.ord == sent.record.ord

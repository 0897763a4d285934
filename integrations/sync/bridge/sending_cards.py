"""Writes our cards to the mirror.

Only an answer raises a card's `mod`. After any other change, a device that has answered the card meanwhile
therefore keeps its own version and sends it, and the bridge merges the two.
"""

import json
from collections.abc import Sequence
from math import isclose
from typing import Any

from collection.formats.anki.cards import CardRow, read_data, write_card
from collection.formats.anki.decks import DEFAULT_ID
from core.models import Card
from core.models.lookups import id_in
from core.vocabulary import Phase
from integrations.sync.bridge import merging
from integrations.sync.bridge.card_values import our_record, our_values, their_record, their_values
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.sending_reviews import seconds_of_last_answers
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.metadata import is_filtered
from integrations.sync.wire.rows import valid_card
from scheduling.card_state.memory_columns import memory_state_of
from scheduling.card_state.replaying import schedulers_by_preset

_SCHEDULE_COLUMNS = ("type", "queue", "due", "ivl", "reps", "lapses", "left", "odue", "odid", "did")
_MEMORY_KEYS = ("s", "d", "dr", "decay", "lrt")
# A memory state is sent only if it differs by more than this share. Otherwise each fit would send every card.
_MEMORY_TOLERANCE = 0.01
_FLAG_BITS = 7


def send_cards(bridge: Bridge, ids: Sequence[int]) -> None:
    """`ids` may name cards that have left the database."""
    cards = {card.pk: card for card in Card.objects.live().filter(id_in("pk", list(ids)))}
    bridge.load_for_sending(Kind.CARD, {pk: cards[pk].source_id if pk in cards else 0 for pk in ids})
    note_ids = bridge.links(Kind.NOTE).anki_ids_of(
        {card.note_id or 0 for card in cards.values()}, on_both_sides=True
    )
    sender = _CardSender(bridge, list(cards))
    for pk in ids:
        if pk not in cards:
            bridge.send_deletion(Kind.CARD, pk)
        elif cards[pk].note_id in note_ids:  # Any other card is sent later, together with its note.
            sender.send(cards[pk], note_ids[cards[pk].note_id or 0])


class _CardSender:
    def __init__(self, bridge: Bridge, card_ids: list[int]) -> None:
        self._bridge, self._schedulers = bridge, schedulers_by_preset(bridge.user)
        self._answered_s = seconds_of_last_answers(bridge, card_ids)
        # Without FSRS, a device erases the memory state at each answer.
        self._sends_memory = bool(bridge.store.settings.get("fsrs") or bridge.user.active_parameters)

    def send(self, card: Card, note_id: int) -> None:
        bridge = self._bridge
        link, ours = bridge.link_for_sending(Kind.CARD, card.pk, card.source_id), our_values(bridge, card)
        written = write_card(our_record(bridge, card), note_id, ours["deck"] or DEFAULT_ID, bridge.day_zero)
        if value := bridge.store.get(Kind.CARD, link.anki_id):
            before = valid_card(value)
            keys = merging.keys_to_send(
                link, ours, their_values(before, their_record(bridge, before)), ["deck"]
            )
            row = self._patched(before, written, keys)
        else:
            merging.forget_base(link)
            before, keys = None, set(ours)
            row = written._replace(id=link.anki_id, mod=self._first_mod(card))
            if earlier := bridge.earlier_value(Kind.CARD, link):
                row = row._replace(data=earlier[-1])
        if "schedule" in keys:
            row = row._replace(mod=max(row.mod, min(self._answered_s.get(card.pk, 0), bridge.now_ms // 1000)))
        # An old collection has no `lrt` at all. Adding it to every card would send them all again.
        data = self._data(card, row.data, has_new_schedule="schedule" in keys, adds_time=bool(link.earlier))
        row = valid_card(row._replace(data=data))
        if row != before:
            bridge.store.put(Kind.CARD, link.anki_id, row)
        theirs = their_values(row, their_record(bridge, row))
        merging.record_sending(link, ours, theirs, row.mod, bridge.mirror.sync_number)

    def _first_mod(self, card: Card) -> int:
        """If a device later uploads its own version of this card, the one with the higher `mod` wins."""
        was_changed_here = card.version or card.flag != (card.last_imported or {}).get("flag", 0)
        now_s = self._bridge.now_ms // 1000
        return now_s if was_changed_here else min(card.created_ms // 1000, now_s) - 1

    def _patched(self, row: CardRow, written: CardRow, keys: set[str]) -> CardRow:
        deck = self._bridge.store.get(Kind.DECK, row.did) if row.odid else None
        has_lost_filtered_deck = row.odid and not (deck and is_filtered(deck))
        # Each of these changes takes the card out of a filtered deck.
        if (
            keys & {"schedule", "deck"}
            or ("position" in keys and row.type == Phase.NEW)
            or has_lost_filtered_deck
        ):
            factor = row.factor if row.factor and written.type != Phase.NEW else written.factor
            row = row._replace(**{name: getattr(written, name) for name in _SCHEDULE_COLUMNS}, factor=factor)
        elif keys & {"suspended", "burial"}:
            row = row._replace(queue=written.queue)
        if "ord" in keys:
            row = row._replace(ord=written.ord)
        if "flag" in keys:
            row = row._replace(flags=row.flags & ~_FLAG_BITS | written.flags)
        return row._replace(nid=written.nid)

    def _data(self, card: Card, encoded: str, *, has_new_schedule: bool, adds_time: bool) -> str:
        data = dict(before := read_data(encoded))
        if card.phase == Phase.NEW:
            for key in (*_MEMORY_KEYS, "pos") if has_new_schedule else ():
                data.pop(key, None)
        else:
            if has_new_schedule and (card.new_position or 0) > 0:
                data["pos"] = card.new_position
            # Unless this is the second of the last answer in the log, Check Database forces a full sync.
            if (answered_s := self._answered_s.get(card.pk)) == 0:
                data.pop("lrt", None)
            elif answered_s and (has_new_schedule or adds_time or "lrt" in data):
                data["lrt"] = answered_s
            if self._sends_memory or (has_new_schedule and "s" in data):
                data |= self._memory(card, data)
        return encoded if data == before else json.dumps(data, separators=(",", ":"))

    def _memory(self, card: Card, data: dict[str, Any]) -> dict[str, Any]:
        """Return the FSRS-6 state of the card, unless the device's is nearly the same."""
        if (state := memory_state_of(card)) is None:
            return {}
        decay = self._schedulers[self._bridge.decks[card.deck_id or 0].preset_id].fsrs6.decay
        memory = {
            "s": round(state.fsrs6.stability, 4),
            "d": round(state.fsrs6.difficulty, 3),
            "decay": round(decay, 3),
        }
        is_close = all(
            isinstance(data.get(key), int | float)
            and isclose(data[key], value, rel_tol=_MEMORY_TOLERANCE, abs_tol=0.001)
            for key, value in memory.items()
        )
        return {} if is_close else memory

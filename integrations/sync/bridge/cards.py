"""Writes the cards that a device has sent to our tables, together with their new log rows."""

from collections import defaultdict
from copy import copy
from dataclasses import replace
from typing import Any

from collection.formats.records import ReviewRecord
from collection.importing.log_ids import TIME_BASED_IDS
from collection.importing.starts import starting_state
from core.collection_rules.source_ids import create_with_source_ids
from core.models import Card
from core.vocabulary import Phase
from integrations.sync.bridge import merging
from integrations.sync.bridge.card_matching import CardMatcher, Match, SentCard
from integrations.sync.bridge.card_values import home_deck, our_values, their_values
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.decks import deck_for
from integrations.sync.bridge.histories import History, read_histories, save_histories
from integrations.sync.bridge.merging import Verdict
from integrations.sync.mirror.log import CARD
from integrations.sync.mirror.steps import Arrival
from integrations.sync.models import Step
from integrations.sync.wire.collection_file import LogRows
from integrations.sync.wire.kinds import Kind
from scheduling.card_state.memory_columns import set_start_state
from scheduling.card_state.replaying import replay_cards, schedulers_by_preset

_ALL_KEYS = frozenset({"deck", "ord", "schedule", "position", "suspended", "burial", "flag"})


def read_cards(bridge: Bridge, ids: list[int], log: LogRows, arrival: Arrival) -> None:
    """`ids` are the cards that were sent or deleted. The log may also have rows of other cards."""
    bridge.store.load(Kind.CARD, ids)
    bridge.repeat_missed_deletions(Kind.CARD, ids, arrival)
    matcher = CardMatcher(bridge, ids, log[:, CARD].tolist())
    matches = matcher.matches()
    histories = read_histories(bridge, matches, log)
    for match in matches:
        if match.sent:
            match.taken = _keys_to_take(bridge, match, match.sent, histories[match.anki_id], arrival)
    matcher.free_places(matches, is_upload=arrival.is_upload)
    _CardWriter(bridge, arrival).write(matches, histories)
    with_cards = [(match.card, histories[match.anki_id]) for match in matches if match.card]
    unsent = {match.card for match in matches if match.card and match.anki_id not in ids}
    save_histories(bridge, with_cards, unsent, arrival)
    # This also puts each card into the change feed, so the bridge sends back whatever it has not taken.
    replay_cards(bridge.writer, [card.pk for card, _ in with_cards])
    _delete(bridge, [match for match in matches if match.anki_id in ids and not match.sent], arrival)


def _keys_to_take(
    bridge: Bridge, match: Match, sent: SentCard, history: History, arrival: Arrival
) -> set[str]:
    card, link = match.card, match.link
    if card is None or link is None or card.note_id is None:
        return set(_ALL_KEYS)
    if link.since is None:
        link.mod = -1  # The card has returned, or is new to the mirror, so what the device has sent is newer.
    theirs = their_values(sent.row, sent.record)
    found = merging.differences(link, our_values(bridge, card), theirs, sent.row.mod, arrival)
    taken = merging.keys_to_take(found) - {"schedule"}
    if "schedule" in found and _has_later_schedule(card, sent, history, found["schedule"].verdict):
        taken.add("schedule")
    return taken


def _has_later_schedule(card: Card, sent: SentCard, history: History, verdict: Verdict) -> bool:
    """Return whether the device's schedule wins.

    It does if it comes from the later answer, reset or due date.
    """
    if history.last_new_ms:
        return verdict == Verdict.CHANGED or history.last_new_ms > history.last_stored_ms
    # Without a new review the device has only moved the card, or has sent a schedule that it got earlier.
    is_current = sent.record.schedule.reps >= card.reps and sent.row.mod >= history.last_stored_ms // 1000
    return verdict != Verdict.OUTDATED and is_current


def _delete(bridge: Bridge, matches: list[Match], arrival: Arrival) -> None:
    cards = []
    for match in matches:
        if match.card and match.link and bridge.was_deleted(Kind.CARD, match.link, arrival):
            merging.record_deletion(match.link, arrival.sync_number)
            if match.card.deck_id and match.card.deleted_ms is None:
                cards.append(match.card)
    bridge.delete(arrival, cards, len(cards))
    if cards:  # A later step may still bring other cards of their notes.
        bridge.queue(Step.Stage.DELETE_EMPTY_NOTES, [card.note_id for card in cards], arrival)


class _CardWriter:
    def __init__(self, bridge: Bridge, arrival: Arrival) -> None:
        self._bridge, self._arrival, self._blank = bridge, arrival, Card(owner=bridge.user)
        self._schedulers = schedulers_by_preset(bridge.user)

    def write(self, matches: list[Match], histories: dict[int, History]) -> None:
        bridge, new = self._bridge, []
        changed = defaultdict[tuple[str, ...], list[Card]](list)
        for match in matches:
            history = histories[match.anki_id]
            if match.card is None and (match.sent or history.new):
                match.card = self._new_card(match.anki_id)
                new.append((match, match.card))
            if match.card and match.sent:
                before = dict(vars(match.card))
                self._take(match.card, match, match.sent, history)
                columns = tuple(name for name, value in vars(match.card).items() if before[name] != value)
                if match.card.pk:
                    # A card that changes its template has just lost its deck in the database.
                    changed[(*columns, "deck_id") if "note_id" in columns else columns].append(match.card)
        for columns, cards in changed.items():
            bridge.writer.save_many(cards, sorted(set(columns)))
        create_with_source_ids(bridge.writer, [card for _, card in new], bridge.now_ms)
        for match, card in new:
            match.link = bridge.links(Kind.CARD).add(match.anki_id, card.pk, is_new_row=True)
        for match in matches:
            if match.card and match.link and (sent := match.sent):
                values = our_values(bridge, match.card), their_values(sent.row, sent.record)
                merging.record_reading(
                    match.link, *values, sent.row.mod, match.taken, self._arrival.sync_number
                )

    def _new_card(self, anki_id: int) -> Card:
        card = copy(self._blank)  # Copying is several times as fast as Django's model constructor.
        card.source_id, card.created_ms = (
            anki_id,
            anki_id if anki_id in TIME_BASED_IDS else self._bridge.now_ms,
        )
        return card

    def _take(self, card: Card, match: Match, sent: SentCard, history: History) -> None:
        bridge, record, taken = self._bridge, sent.record, match.taken
        card.note_id, card.imported_by_id = sent.note_id, None
        if card.deleted_ms is not None and not (match.link and match.link.since is not None):
            card.deleted_ms = None
            taken.add("deck")
        if "deck" in taken:
            card.deck_id = deck_for(bridge, home_deck(sent.row), self._arrival).pk
        columns: dict[str, Any] = {
            name: getattr(record, name) for name in taken & {"ord", "suspended", "flag"}
        }
        if "position" in taken and record.new_position is not None:
            columns["new_position"] = record.new_position
        if "burial" in taken:
            buried_on = bridge.user.calendar.day_of(min(record.modified_ms, bridge.now_ms))
            columns |= {"burial": record.burial, "buried_until_day": buried_on + 1 if record.burial else 0}
        vars(card).update(columns)
        if "schedule" in taken:
            card.schedule, card.source_ease = record.schedule, record.source_ease
            if card.start_ms is None and not history.has_stored_answers:
                self._estimate_start(card, sent, history.new)
        if card.phase == Phase.NEW and card.new_position is None:
            card.new_position = record.new_position

    def _estimate_start(self, card: Card, sent: SentCard, reviews: list[ReviewRecord]) -> None:
        """Give a card whose first answers are missing the memory state to start from, as an import does."""
        bridge = self._bridge
        preset = bridge.decks[card.deck_id or 0].preset
        if preset.pk not in self._schedulers:
            self._schedulers = schedulers_by_preset(bridge.user)
        state = starting_state(
            replace(sent.record, reviews=reviews),
            self._schedulers[preset.pk].fsrs6,
            retention=preset.historical_retention,
            calendar=bridge.user.calendar,
            now_ms=bridge.now_ms,
        )
        if state:
            set_start_state(card, state)

"""Reduces a card of either side to the values that the merge compares."""

from collection.formats.anki.cards import CardRow, read_card
from collection.formats.records import CardRecord
from core.models import Card
from core.vocabulary import Burial, Schedule
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.merging import Values
from integrations.sync.wire.kinds import Kind


def our_record(bridge: Bridge, card: Card) -> CardRecord:
    is_buried = card.buried_until_day > bridge.today and not card.suspended
    return CardRecord(
        card.source_id,
        ord=card.ord,
        schedule=card.schedule,
        new_position=card.new_position,
        suspended=card.suspended,
        burial=Burial(card.burial or Burial.BY_HAND) if is_buried else None,
        flag=card.flag,
        source_ease=card.source_ease,
    )


def their_record(bridge: Bridge, row: CardRow) -> CardRecord:
    return read_card(row, {}, bridge.day_zero, bridge.user.calendar)


def home_deck(row: CardRow) -> int:
    return row.odid or row.did


def our_values(bridge: Bridge, card: Card) -> Values:
    link = bridge.links(Kind.DECK).of_row(card.deck_id or 0)
    return _values(our_record(bridge, card), link.anki_id if link else None)


def their_values(row: CardRow, record: CardRecord) -> Values:
    return _values(record, home_deck(row))


def _values(card: CardRecord, deck_id: int | None) -> Values:
    return {
        "deck": deck_id,
        "ord": card.ord,
        "schedule": _schedule_values(card.schedule),
        "position": card.new_position,
        "suspended": card.suspended,
        "burial": card.burial and int(card.burial),
        "flag": card.flag,
    }


def _schedule_values(schedule: Schedule) -> list[int | None]:
    due_s = schedule.due_ms and schedule.due_ms // 1000
    counts = (schedule.steps_left, schedule.interval_days, schedule.reps, schedule.lapses)
    return [int(schedule.phase), schedule.due_day, due_s, *counts]

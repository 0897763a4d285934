"""Rows of Anki's `cards` table, whose `due` has three meanings."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from collection.formats.anki import values
from collection.formats.anki.revlog import STARTING_EASE
from collection.formats.records import CardRecord, StoredMemory
from core.domain.days import Day, StudyCalendar
from core.vocabulary import Burial, Phase, Schedule

SUSPENDED, BURIED_AS_SIBLING, BURIED_BY_HAND = -1, -2, -3
NEW_QUEUE, LEARNING_QUEUE, REVIEW_QUEUE, DAY_LEARNING_QUEUE = range(4)
START_KEY = "srsweb_start"  # Ours, in `data`. Anki ignores keys that it does not know.
_BURIALS = {BURIED_AS_SIBLING: Burial.AS_SIBLING, BURIED_BY_HAND: Burial.BY_HAND}
_SECONDS_FROM = 10**9  # A larger `due` is Unix time and not a day number.


class CardRow(NamedTuple):
    id: int
    nid: int
    did: int
    ord: int
    mod: int
    type: int
    queue: int
    due: int
    ivl: int
    factor: int
    reps: int
    lapses: int
    left: int
    odue: int
    odid: int
    flags: int
    data: str


def read_card(
    row: CardRow, deck_names: Mapping[int, str], day_zero: Day, calendar: StudyCalendar
) -> CardRecord:
    data = _read_data(row.data)
    phase, due = _phase_and_due(row)
    due_day = due_ms = None
    if phase != Phase.NEW and due > _SECONDS_FROM:
        due_ms = min(due * 1000, values.LAST_MS)
        if phase == Phase.REVIEW:
            due_day, due_ms = calendar.day_of(due_ms), None
    elif phase != Phase.NEW:
        due_day = values.whole(day_zero + due, values.LAST_DAY)
    position = due if phase == Phase.NEW else data.get("pos")
    return CardRecord(
        source_id=row.id,
        ord=values.whole(row.ord, 32_000),
        deck=deck_names.get(row.odid or row.did, "Default"),
        schedule=Schedule(
            phase,
            due_day,
            due_ms,
            steps_left=row.left % 1000 if phase in (Phase.LEARNING, Phase.RELEARNING) else 0,
            interval_days=values.whole(row.ivl, values.LAST_DAY),
            reps=values.whole(row.reps, 10**9),
            lapses=values.whole(row.lapses, 10**9),
        ),
        new_position=values.whole(position, lowest=-(2**31)) if isinstance(position, int) else None,
        suspended=row.queue == SUSPENDED,
        burial=_BURIALS.get(row.queue),
        modified_ms=values.whole(row.mod * 1000, values.LAST_MS),
        flag=row.flags & 7,
        source_ease=values.whole(row.factor),
        memory=_memory([data.get("s"), data.get("d"), data.get("lrt")], ms_per_unit=1000),
        start=_memory(data.get(START_KEY), ms_per_unit=1),
        states_start=START_KEY in data,
    )


def _phase_and_due(row: CardRow) -> tuple[Phase, int]:
    if row.type == Phase.REVIEW and row.queue in (LEARNING_QUEUE, DAY_LEARNING_QUEUE):
        return Phase.RELEARNING, row.due  # The first scheduler had no type for relearning.
    # In a filtered deck `due` is a sort key; before a lapse in the first scheduler, `odue` was the due day.
    interrupted = row.type == Phase.REVIEW and row.due > _SECONDS_FROM
    # A zero `odue` is missing in old data, unless `due` is plainly the sort key.
    moved = (row.odid and (row.odue or row.due < -50_000)) or (interrupted and row.odue)
    return Phase(row.type), row.odue if moved else row.due


def _read_data(encoded: str) -> dict[str, Any]:
    """Old add-ons wrote other things than JSON into this column."""
    with suppress(ValueError):
        if encoded.startswith("{"):
            return dict(json.loads(encoded))
    return {}


def _memory(numbers: Any, *, ms_per_unit: int) -> StoredMemory | None:
    match numbers:
        case [int() | float() as s, int() | float() as d, int() | None as at] if (
            0 < s < 10**6 and 1 <= d <= 10
        ):
            return StoredMemory(s, d, values.whole(at * ms_per_unit, values.LAST_MS) if at else None)
    return None


def write_card(card: CardRecord, note_id: int, deck_id: int, day_zero: Day) -> CardRow:
    schedule = card.schedule
    data: dict[str, Any] = {}
    if schedule.due_ms is not None:
        queue, due = LEARNING_QUEUE, schedule.due_ms // 1000
    elif schedule.due_day is not None:
        queue = REVIEW_QUEUE if schedule.phase == Phase.REVIEW else DAY_LEARNING_QUEUE
        due = schedule.due_day - day_zero
    else:
        queue, due = NEW_QUEUE, card.new_position or 0
    if card.suspended or card.burial:
        queue = (
            SUSPENDED
            if card.suspended
            else {how: code for code, how in _BURIALS.items()}[Burial(card.burial or 0)]
        )
    if card.memory:
        stability, difficulty, at_ms = card.memory
        data |= {"s": round(stability, 4), "d": round(difficulty, 3), "lrt": (at_ms or 0) // 1000}
    if schedule.phase != Phase.NEW and (card.new_position or 0) > 0:
        data["pos"] = card.new_position or 0
    return CardRow(
        *(
            card.source_id or 0,
            note_id,
            deck_id,
            card.ord,
            card.modified_ms // 1000,
            schedule.phase,
            queue,
            due,
        ),
        ivl=schedule.interval_days,
        factor=card.source_ease or (STARTING_EASE if schedule.interval_days else 0),
        reps=schedule.reps,
        lapses=schedule.lapses,
        left=schedule.steps_left,
        odue=0,
        odid=0,
        flags=card.flag,
        data=json.dumps(data | ({START_KEY: card.start} if card.memory else {})),
    )

"""Converts between card records and rows of Anki's `cards` table.

Depending on the card's state, Anki's `due` column holds a position in the new queue, a day number or a Unix
time.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from collection.formats.anki import values
from collection.formats.anki.revlog import STARTING_EASE
from collection.formats.records import CardRecord, StoredMemory
from core.basics.days import Day, StudyCalendar
from core.vocabulary import Burial, Phase, Schedule

SUSPENDED, BURIED_AS_SIBLING, BURIED_BY_HAND = -1, -2, -3
NEW_QUEUE, LEARNING_QUEUE, REVIEW_QUEUE, DAY_LEARNING_QUEUE = range(4)
# srsweb stores a card's starting memory state under this key in the `data` column. Anki ignores keys that it
# does not know.
START_KEY = "srsweb_start"
_BURIALS = {BURIED_AS_SIBLING: Burial.AS_SIBLING, BURIED_BY_HAND: Burial.BY_HAND}
_UNIX_TIME_THRESHOLD = 10**9  # A larger `due` is Unix time and not a day number.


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
    data = read_data(row.data)
    phase, due = _phase_and_due(row)
    due_day = due_ms = None
    if phase != Phase.NEW and due > _UNIX_TIME_THRESHOLD:
        due_ms = min(due * 1000, values.LAST_MS)
        if phase == Phase.REVIEW:
            due_day, due_ms = calendar.day_of(due_ms), None
    elif phase != Phase.NEW:
        due_day = values.clamped_int(day_zero + due, values.LAST_DAY)
    position = due if phase == Phase.NEW else data.get("pos")
    return CardRecord(
        source_id=row.id,
        ord=values.clamped_int(row.ord, 32_000),
        deck=deck_names.get(row.odid or row.did, "Default"),
        schedule=Schedule(
            phase,
            due_day,
            due_ms,
            steps_left=row.left % 1000 if phase in (Phase.LEARNING, Phase.RELEARNING) else 0,
            interval_days=values.clamped_int(row.ivl, values.LAST_DAY),
            reps=values.clamped_int(row.reps, 10**9),
            lapses=values.clamped_int(row.lapses, 10**9),
        ),
        new_position=values.clamped_int(position, lowest=-(2**31)) if isinstance(position, int) else None,
        suspended=row.queue == SUSPENDED,
        burial=_BURIALS.get(row.queue),
        modified_ms=values.clamped_int(row.mod * 1000, values.LAST_MS),
        flag=row.flags & 7,
        source_ease=values.clamped_int(row.factor),
        memory=_read_memory([data.get("s"), data.get("d"), data.get("lrt")], ms_per_unit=1000),
        start=_read_memory(data.get(START_KEY), ms_per_unit=1),
        has_explicit_start=START_KEY in data,
    )


def _phase_and_due(row: CardRow) -> tuple[Phase, int]:
    if row.type == Phase.REVIEW and row.queue in (LEARNING_QUEUE, DAY_LEARNING_QUEUE):
        return Phase.RELEARNING, row.due  # Anki's v1 scheduler had no card type for relearning.
    # In two cases the real due value is in `odue`. In a filtered deck, `due` is only a sort key. And when a
    # card lapsed under Anki's v1 scheduler, `due` became a Unix time while `odue` kept the due day.
    has_v1_lapse = row.type == Phase.REVIEW and row.due > _UNIX_TIME_THRESHOLD
    # In old collections an `odue` of zero means that it is not set. Zero counts as a real value only if `due`
    # is so negative that it must be a sort key.
    uses_odue = (row.odid and (row.odue or row.due < -50_000)) or (has_v1_lapse and row.odue)
    return Phase(row.type), row.odue if uses_odue else row.due


def read_data(encoded: str) -> dict[str, Any]:
    """Parse the `data` column, or return {} if it is not a JSON object.

    Old add-ons stored other text there.
    """
    with suppress(ValueError):
        if encoded.startswith("{"):
            return dict(json.loads(encoded))
    return {}


def _read_memory(numbers: Any, *, ms_per_unit: int) -> StoredMemory | None:
    """Convert [stability, difficulty, time] to a memory state, or return None if the values are invalid."""
    match numbers:
        case [int() | float() as s, int() | float() as d, int() | None as at] if (
            0 < s < 10**6 and 1 <= d <= 10
        ):
            return StoredMemory(s, d, values.clamped_int(at * ms_per_unit, values.LAST_MS) if at else None)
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
        if card.decay:  # Without it, Anki computes recall with the decay of FSRS-5, whatever the preset says.
            data["decay"] = round(card.decay, 4)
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

"""Computes one card's predicted recall over time under the current model, for plotting."""

from typing import NamedTuple

from core.basics.days import DAY_MS
from core.models import Card, User
from core.vocabulary import Phase
from scheduling.card_state.memory_columns import memory_state_of, scheduler_for, start_of
from scheduling.card_state.reading_state import accesses_of, cycles_of
from scheduling.card_state.reading_timeline import timeline
from scheduling.card_state.replaying import histories

_POINTS_PER_INTERVAL = 24
_MAX_READING_CHANGES = 200


class Point(NamedTuple):
    at_ms: int
    recall: float


def forgetting_curve(user: User, card: Card, now_ms: int) -> list[Point]:
    """Return points from the card's first answer since it was last new until shortly after it is due."""
    if card.live_deck.is_reading:
        return _reading_curve(user, card, now_ms)
    model, start = scheduler_for(user, card.live_deck.preset), start_of(card)
    states = [start] if start else []
    for event in histories([card.pk])[card.pk]:
        if start and event.at_ms <= start.at_ms:
            continue
        state = model.replay([event], states[-1] if states else None)
        if state is None or (event.phase_before == Phase.NEW and state.at_ms == event.at_ms):
            states = []
        if state and state not in states[-1:]:
            states.append(state)
    if not states or card.phase == Phase.NEW:
        return []
    # The stored state replaces the last replayed one, because only it includes the context correction.
    states[-1] = memory_state_of(card) or states[-1]
    due_ms = card.due_ms or user.calendar.start_ms(card.due_day or 0)
    last_ms = states[-1].at_ms
    end_ms = last_ms + max(DAY_MS, round(1.25 * (max(now_ms, due_ms) - last_ms)))
    points = []
    for state, until_ms in zip(states, [*(each.at_ms for each in states[1:]), end_ms], strict=True):
        for step in range(_POINTS_PER_INTERVAL + 1):
            # The points are denser just after an answer, where the curve is steepest.
            elapsed_ms = round((until_ms - state.at_ms) * (step / _POINTS_PER_INTERVAL) ** 2)
            points.append(Point(state.at_ms + elapsed_ms, model.recall(state, elapsed_ms / DAY_MS)))
    return points


def _reading_curve(user: User, card: Card, now_ms: int) -> list[Point]:
    """Return the curve of a reading card up to now. Each downscale cycle appears as a step down."""
    changes = list(timeline(None, accesses_of([card.pk])[card.pk], cycles_of(user)))[-_MAX_READING_CHANGES:]
    ends = [*(at_ms for at_ms, _ in changes[1:]), max(now_ms, changes[-1][0] + DAY_MS)] if changes else []
    return [
        Point(at_ms, reading.recall(at_ms))
        for (began_ms, reading), end_ms in zip(changes, ends, strict=True)
        for at_ms in (began_ms + (end_ms - began_ms) * step // 8 for step in range(9))
    ]

"""One card's predicted recall through its life, under the model now in force."""

from typing import NamedTuple

from core.days import DAY_MS
from core.models import Card, User
from core.vocabulary import Phase
from scheduling.replaying import histories
from scheduling.traces import scheduler_for, start_of, trace_of

_POINTS_PER_STRETCH = 24


class Point(NamedTuple):
    at_ms: int
    recall: float


def forgetting_curve(user: User, card: Card, now_ms: int) -> list[Point]:
    """From its first answer since it was last new, until a little after it is due."""
    model, start = scheduler_for(user, card.home.preset), start_of(card)
    traces = [start] if start else []
    for event in histories([card.pk])[card.pk]:
        if start and event.at_ms <= start.at_ms:
            continue
        trace = model.replay([event], traces[-1] if traces else None)
        if trace is None or (event.phase_before == Phase.NEW and trace.at_ms == event.at_ms):
            traces = []
        if trace and trace not in traces[-1:]:
            traces.append(trace)
    if not traces or card.phase == Phase.NEW:
        return []
    traces[-1] = trace_of(card) or traces[-1]  # Only the present stretch has its context.
    due_ms = card.due_ms or user.calendar.start_ms(card.due_day or 0)
    last_ms = traces[-1].at_ms
    end_ms = last_ms + max(DAY_MS, round(1.25 * (max(now_ms, due_ms) - last_ms)))
    points = []
    for trace, until_ms in zip(traces, [*(each.at_ms for each in traces[1:]), end_ms], strict=True):
        for step in range(_POINTS_PER_STRETCH + 1):
            elapsed_ms = round(
                (until_ms - trace.at_ms) * (step / _POINTS_PER_STRETCH) ** 2
            )  # Steepest early.
            points.append(Point(trace.at_ms + elapsed_ms, model.recall(trace, elapsed_ms / DAY_MS)))
    return points

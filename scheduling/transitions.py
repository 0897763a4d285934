"""What each button does to a card's schedule. Pure: no database, no clock, no global randomness."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.days import DAY_MS, DAY_S, Day, StudyCalendar
from core.vocabulary import Phase, Rating, Schedule
from scheduling.fuzz import fuzz_range, shortest_after, whole_days
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.trace import Trace, after_answer

ChooseInterval = Callable[[range], int]


@dataclass(frozen=True)
class Rules:
    model: Fsrs6
    desired_retention: float
    learn_steps_s: Sequence[int]
    relearn_steps_s: Sequence[int]
    max_interval_days: int


class Outcome(NamedTuple):
    """Where one button leads: to a step after `delay_s`, or without one to review after `interval_days`."""

    phase: Phase
    interval_days: int
    steps_left: int = 0
    delay_s: int | None = None

    @property
    def wait_s(self) -> int:
        return self.interval_days * DAY_S if self.delay_s is None else self.delay_s


def outcomes(
    before: Schedule, trace: Trace | None, rules: Rules, *, today: Day, choose: ChooseInterval
) -> dict[Rating, Outcome]:
    """All four at once, since each passing button must give more than the one before it."""
    reviewing = before.phase == Phase.REVIEW
    learning = before.phase in (Phase.NEW, Phase.LEARNING)
    phase, steps = (
        (Phase.LEARNING, rules.learn_steps_s) if learning else (Phase.RELEARNING, rules.relearn_steps_s)
    )
    result = {}
    shortest = 1
    for rating in Rating:
        memory = after_answer(rules.model, trace, rating, 0, today).memory
        ideal_days = rules.model.days_until(memory, rules.desired_retention)
        passed_review = reviewing and rating != Rating.AGAIN
        if not passed_review and (step := _next_step(before, rating, steps, ideal_days)):
            kept_days = 0 if learning else min(max(1, whole_days(ideal_days)), rules.max_interval_days)
            result[rating] = Outcome(phase, kept_days, *step)
            continue
        if passed_review:
            shortest = max(
                shortest, shortest_after(before.interval_days, ideal_days, rules.max_interval_days)
            )
        days = choose(fuzz_range(ideal_days, shortest, rules.max_interval_days))
        result[rating] = Outcome(Phase.REVIEW, days)
        if rating != Rating.AGAIN:
            shortest = days + 1
    return result


def _next_step(
    before: Schedule, rating: Rating, steps: Sequence[int], ideal_days: float
) -> tuple[int, int] | None:
    """The steps then left and the delay in seconds, or None if the card leaves its steps."""
    if rating == Rating.EASY:
        return None
    if not steps:  # The model alone decides whether the card returns today.
        return (0, max(60, round(ideal_days * DAY_S))) if ideal_days < 0.5 else None
    if rating == Rating.AGAIN:
        return len(steps), steps[0]
    left = len(steps) if before.phase == Phase.NEW else min(max(before.steps_left, 1), len(steps))
    if rating == Rating.GOOD:
        return (left - 1, steps[-(left - 1)]) if left > 1 else None
    if left < len(steps):
        return left, steps[-left]
    delay_s = (steps[0] + steps[1]) // 2 if len(steps) > 1 else min(steps[0] * 3 // 2, steps[0] + DAY_S)
    return left, whole_days(delay_s / DAY_S) * DAY_S if delay_s > DAY_S else delay_s


def schedule_after(
    before: Schedule, rating: Rating, outcome: Outcome, *, at_ms: int, calendar: StudyCalendar
) -> Schedule:
    today = calendar.day_of(at_ms)
    due_day, due_ms = today + outcome.interval_days, None
    if outcome.delay_s is not None:
        past_rollover_ms = at_ms + outcome.delay_s * 1000 - calendar.start_ms(today + 1)
        # A step that crosses the rollover is due for a whole day.
        due_day = today + max(1, 1 + past_rollover_ms // DAY_MS)
        if past_rollover_ms < 0 and outcome.delay_s < DAY_S:
            due_ms = at_ms + outcome.delay_s * 1000
    return Schedule(
        phase=outcome.phase,
        due_day=None if due_ms else due_day,
        due_ms=due_ms,
        steps_left=outcome.steps_left,
        interval_days=outcome.interval_days,
        reps=before.reps + 1,
        lapses=before.lapses + (before.phase == Phase.REVIEW and rating == Rating.AGAIN),
    )

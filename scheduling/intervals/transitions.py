"""Computes what each answer button does to a card's schedule.

The functions here use no database, clock or global randomness.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.basics.days import DAY_S, StudyCalendar
from core.vocabulary import Phase, Rating, Schedule
from scheduling.intervals.fuzz import fuzz_range, shortest_after, whole_days

ChooseInterval = Callable[[range], int]


@dataclass(frozen=True)
class Rules:
    learn_steps_s: Sequence[int]
    relearn_steps_s: Sequence[int]
    max_interval_days: int
    counts_whole_days: bool = True  # This says whether the memory model measures time in whole days.


class Outcome(NamedTuple):
    """The result of one answer button.

    If `delay_s` is set, the card is in a learning step and returns after that many seconds. Otherwise it is a
    review card that is due after `interval_days`.
    """

    phase: Phase
    interval_days: int
    steps_left: int = 0
    delay_s: int | None = None

    @property
    def wait_s(self) -> int:
        return self.interval_days * DAY_S if self.delay_s is None else self.delay_s


def outcomes(
    before: Schedule, by_model: Mapping[Rating, float], rules: Rules, *, choose: ChooseInterval
) -> dict[Rating, Outcome]:
    """Return the outcome of each rating, given the model's ideal interval in days for each (`by_model`).

    The four are computed together, because each passing rating must give a longer interval than the one below
    it.
    """
    reviewing = before.phase == Phase.REVIEW
    learning = before.phase in (Phase.NEW, Phase.LEARNING)
    phase, steps = (
        (Phase.LEARNING, rules.learn_steps_s) if learning else (Phase.RELEARNING, rules.relearn_steps_s)
    )
    result = {}
    shortest = 1
    for rating, ideal_days in by_model.items():
        passed_review = reviewing and rating != Rating.AGAIN
        if not passed_review and (
            step := _next_step(before, rating, steps) if steps else _model_step(rating, ideal_days, rules)
        ):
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


def _next_step(before: Schedule, rating: Rating, steps: Sequence[int]) -> tuple[int, int] | None:
    """Return the number of steps left and the delay in seconds, or None if the card graduates to review."""
    if rating == Rating.EASY:
        return None
    if rating == Rating.AGAIN:
        return len(steps), steps[0]
    left = len(steps) if before.phase == Phase.NEW else min(max(before.steps_left, 1), len(steps))
    if rating == Rating.GOOD:
        return (left - 1, steps[-(left - 1)]) if left > 1 else None
    if left < len(steps):
        return left, steps[-left]
    delay_s = (steps[0] + steps[1]) // 2 if len(steps) > 1 else min(steps[0] * 3 // 2, steps[0] + DAY_S)
    return left, whole_days(delay_s / DAY_S) * DAY_S if delay_s > DAY_S else delay_s


def steps_left_after_change(steps_left: int, old_steps: Sequence[int], new_steps: Sequence[int]) -> int:
    """Return a card's place in other steps. It has passed those that are no longer than its last passed one.

    At least one step is always left.
    """
    passed = old_steps[: max(0, len(old_steps) - steps_left)]
    done = [number for number, step in enumerate(new_steps, 1) if passed and step <= passed[-1]]
    return max(1, len(new_steps) - max(done, default=0))


def _model_step(rating: Rating, ideal_days: float, rules: Rules) -> tuple[int, int] | None:
    """Return a same-day step if the model's interval is under half a day, for presets without learning steps.

    FSRS-7 can ask for intervals of seconds, even after a pass if the card has often lapsed. Models that do
    not count whole days therefore wait at least ten minutes, and give a step only for Again and Hard.
    """
    last_step, shortest_s = (Rating.GOOD, 60) if rules.counts_whole_days else (Rating.HARD, 600)
    return (
        (0, max(shortest_s, round(ideal_days * DAY_S))) if ideal_days < 0.5 and rating <= last_step else None
    )


def with_real_wait(outcome: Outcome, *, at_ms: int, calendar: StudyCalendar) -> Outcome:
    """Round a step that ends after the day's rollover to whole days, because the card then gets a due day."""
    if outcome.delay_s is None or outcome.delay_s % DAY_S == 0:
        return outcome
    days = calendar.day_of(at_ms + outcome.delay_s * 1000) - calendar.day_of(at_ms)
    return outcome._replace(delay_s=max(days, 1) * DAY_S) if days or outcome.delay_s > DAY_S else outcome


def schedule_after(
    before: Schedule, rating: Rating, outcome: Outcome, *, at_ms: int, calendar: StudyCalendar
) -> Schedule:
    wait_s = with_real_wait(outcome, at_ms=at_ms, calendar=calendar).wait_s
    due_day = calendar.day_of(at_ms) + wait_s // DAY_S
    due_ms = at_ms + wait_s * 1000 if wait_s < DAY_S else None
    return Schedule(
        phase=outcome.phase,
        due_day=None if due_ms else due_day,
        due_ms=due_ms,
        steps_left=outcome.steps_left,
        interval_days=outcome.interval_days,
        reps=before.reps + 1,
        lapses=before.lapses + (before.phase == Phase.REVIEW and rating == Rating.AGAIN),
    )

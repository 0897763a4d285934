"""Shows a learner what their weights mean, as the intervals that a new card gets on the usual paths."""

from typing import NamedTuple

from core.models import User
from core.writes.writer import Writer
from scheduling.card_state.memory_columns import initial_weights, scheduler_of
from scheduling.context_model_stats.store import RecordStore
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.paths import USUAL_PATHS, Walker
from scheduling.memory.scheduler import Scheduler

_NOTICEABLE_RATIO = 1.25

# This has the intervals in days, at 90% retention, for each of the `USUAL_PATHS`.
Intervals = dict[str, list[int]]


class Comparison(NamedTuple):
    path: str
    before: list[int] | None
    after: list[int]


def present_intervals(user: User) -> Intervals:
    parameters = user.active_parameters
    scheduler = scheduler_of(parameters) if parameters else Scheduler(Fsrs6(tuple(initial_weights(user))))
    store = RecordStore.of(user) if scheduler.others else None
    return intervals_of(Walker(scheduler, store.learner["smoothed"] if store else None))


def intervals_of(walker: Walker) -> Intervals:
    return {name: walker.intervals(path) for name, path in USUAL_PATHS.items()}


def remember_intervals(writer: Writer) -> None:
    """Store the present intervals, before the learner's weights may change."""
    writer.assign(writer.user, earlier_intervals=present_intervals(writer.user))


def compared(before: Intervals, after: Intervals) -> list[Comparison]:
    """Return a row for each path. The rows leave out `before` unless some interval differs noticeably."""
    pairs = [pair for name in before.keys() & after for pair in zip(before[name], after[name], strict=False)]
    differs = any(max(pair) > _NOTICEABLE_RATIO * min(pair) + 1 for pair in pairs)
    return [Comparison(name, before.get(name) if differs else None, days) for name, days in after.items()]


def latest_change(user: User) -> list[Comparison]:
    return compared(user.earlier_intervals, present_intervals(user))


def describe_change(user: User) -> str:
    _, before, after = latest_change(user)[0]
    if before is None:
        return "The time between your reviews stays about the same."
    return (
        f"With a target of 90%, a new card on which you always press Good now waits {_listed(after)} days. "
        f"Before, it waited {_listed(before)} days."
    )


def _listed(days: list[int]) -> str:
    return f"{days[0]:,}, then {days[1]:,}, then {days[2]:,}"

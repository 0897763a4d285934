"""Between a card's stored columns and its memory trace; and which weights apply to it."""

from typing import Any

from core.models import Card, ParameterSet, Preset, User
from core.vocabulary import SchedulerName
from scheduling.memory.curves import Tilt
from scheduling.memory.models import fsrs7
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.trace import Scheduler, Trace
from scheduling.reading.storage import strength_of

MemoryColumns = tuple[float | None, float | None, int | None, int | None, dict[str, Any] | None]

_STATE_VERSION = 1


def parameters_in_force(user: User, preset: Preset) -> ParameterSet | None:
    """None means the defaults. Imported weights serve until the learner has a set of their own."""
    return preset.pinned_parameters or user.active_parameters or preset.imported_parameters


def scheduler_of(parameters: ParameterSet | None) -> Scheduler:
    if parameters is None:
        return Scheduler()
    seven = fsrs7.Fsrs7(tuple(parameters.fsrs7_weights)) if parameters.fsrs7_weights else None
    return Scheduler(Fsrs6(tuple(parameters.weights)), seven, parameters.model)


def scheduler_for(user: User, preset: Preset) -> Scheduler:
    return scheduler_of(parameters_in_force(user, preset))


def from_columns(columns: MemoryColumns) -> Trace | None:
    stability, difficulty, at_ms, day, state = columns
    if stability is None or difficulty is None or at_ms is None or day is None:
        return None
    if state is None:
        return Trace(Memory(stability, difficulty), at_ms, day)
    return Trace(Memory(*state["fsrs6"]), at_ms, day, fsrs7.Memory(*state["fsrs7"]), Tilt(*state["tilt"]))


def to_columns(scheduler: Scheduler, trace: Trace | None) -> MemoryColumns:
    """Stability and difficulty are those of the model that schedules."""
    if trace is None:
        return None, None, None, None, None
    memory, at_ms, day, seven, tilt = trace = scheduler.completed(trace)
    if seven is None:
        return *memory, at_ms, day, None
    state = {"version": _STATE_VERSION, "fsrs6": list(memory), "fsrs7": list(seven), "tilt": list(tilt)}
    if scheduler.counts_whole_days:
        return *memory, at_ms, day, state
    blend = scheduler.blend(trace)
    state["curve"] = [blend.rate, blend.decay, *blend.seven, *blend.tilt]  # For `scheduling.recall`.
    difficulty = seven.difficulty if scheduler.name == SchedulerName.FSRS_7 else memory.difficulty
    return blend.days_until(0.9), difficulty, at_ms, day, state


def trace_of(card: Card) -> Trace | None:
    return from_columns(
        (card.stability, card.difficulty, card.last_answer_ms, card.last_answer_day, card.model_state)
    )


def start_of(card: Card) -> Trace | None:
    return from_columns((card.start_stability, card.start_difficulty, card.start_ms, card.start_day, None))


def set_trace(card: Card, scheduler: Scheduler, trace: Trace | None) -> None:
    vars(card).update(zip(Card.MEMORY_FIELDS, to_columns(scheduler, trace), strict=True))


def set_start(card: Card, trace: Trace | None) -> None:
    vars(card).update(zip(Card.START_FIELDS, to_columns(Scheduler(), trace)[:4], strict=True))


def retrievability(user: User, card: Card, now_ms: int) -> float | None:
    """Recall at this very moment, for display. FSRS-6 schedules by whole study days."""
    if strength := strength_of(card):
        return strength.recall(now_ms)
    if (trace := trace_of(card)) is None:
        return None
    return float(scheduler_for(user, card.home.preset).recall(trace, trace.exact_days_before(now_ms)))

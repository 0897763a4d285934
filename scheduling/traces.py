"""Between a card's stored columns and its memory trace; and which model applies to it."""

from core.days import DAY_MS
from core.models import Card, ParameterSet, Preset, User
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.trace import Trace

MemoryColumns = tuple[float | None, float | None, int | None, int | None]


def parameters_in_force(user: User, preset: Preset) -> ParameterSet | None:
    """None means the defaults. Imported weights serve until the learner has a fitted set."""
    return preset.pinned_parameters or user.active_parameters or preset.imported_parameters


def model_of(parameters: ParameterSet | None) -> Fsrs6:
    return Fsrs6(tuple(parameters.weights)) if parameters else Fsrs6()


def model_for(user: User, preset: Preset) -> Fsrs6:
    return model_of(parameters_in_force(user, preset))


def from_columns(columns: MemoryColumns) -> Trace | None:
    stability, difficulty, at_ms, day = columns
    if stability is None or difficulty is None or at_ms is None or day is None:
        return None
    return Trace(Memory(stability, difficulty), at_ms, day)


def to_columns(trace: Trace | None) -> MemoryColumns:
    return (*trace.memory, trace.at_ms, trace.day) if trace else (None, None, None, None)


def trace_of(card: Card) -> Trace | None:
    return from_columns((card.stability, card.difficulty, card.last_answer_ms, card.last_answer_day))


def start_of(card: Card) -> Trace | None:
    return from_columns((card.start_stability, card.start_difficulty, card.start_ms, card.start_day))


def set_trace(card: Card, trace: Trace | None) -> None:
    card.stability, card.difficulty, card.last_answer_ms, card.last_answer_day = to_columns(trace)


def set_start(card: Card, trace: Trace | None) -> None:
    card.start_stability, card.start_difficulty, card.start_ms, card.start_day = to_columns(trace)


def retrievability(user: User, card: Card, now_ms: int) -> float | None:
    """Recall at this very moment, for display. Scheduling counts whole study days."""
    if (trace := trace_of(card)) is None:
        return None
    return float(
        model_for(user, card.home.preset).recall(trace.memory, max(0, now_ms - trace.at_ms) / DAY_MS)
    )

"""Converts between a card's database columns and its memory state, and finds the weights for a card."""

from itertools import chain
from typing import Any, cast

from django.db.models import Count

from core.models import Card, ParameterSet, Preset, User
from core.vocabulary import SchedulerName
from scheduling.card_state.reading_state import reading_state_of
from scheduling.memory.bases import BASES
from scheduling.memory.curves import Correction
from scheduling.memory.evidence import CardEvidence, Evidence
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.scheduler import MemoryState, Scheduler

MemoryColumns = tuple[float | None, float | None, int | None, int | None, dict[str, Any] | None]

_STATE_VERSION = 3


def parameters_in_force(user: User, preset: Preset) -> ParameterSet | None:
    """Return the parameter set for the preset's cards, or None for the default weights.

    Imported weights are used only until the learner has an active set of their own.
    """
    return preset.pinned_parameters or user.active_parameters or preset.imported_parameters


def parameters_by_preset(user: User) -> dict[int, ParameterSet | None]:
    presets = Preset.objects.owned_by(user).select_related("pinned_parameters", "imported_parameters")
    return {preset.pk: parameters_in_force(user, preset) for preset in presets}


def scheduler_of(parameters: ParameterSet | None) -> Scheduler:
    if parameters is None:
        return Scheduler()
    if "scheduler" not in vars(parameters):  # A set never changes, and a list of cards asks for each card.
        vars(parameters)["scheduler"] = _built_scheduler(parameters)
    return cast(Scheduler, vars(parameters)["scheduler"])


def _built_scheduler(parameters: ParameterSet) -> Scheduler:
    evidence = None
    if parameters.evidence:
        evidence = Evidence.from_json(parameters.evidence)
    elif parameters.model != SchedulerName.FSRS_6:  # The model was pinned, and has not been fitted.
        evidence = Evidence(Fsrs6(tuple(parameters.fsrs6_weights)))
    return Scheduler.of(parameters.weights, parameters.model, evidence)


def scheduler_for(user: User, preset: Preset) -> Scheduler:
    return scheduler_of(parameters_in_force(user, preset))


def initial_weights(user: User) -> list[float]:
    """Return the imported weights of the preset with the most cards, or else the default weights."""
    presets = (
        Preset.objects.owned_by(user).exclude(imported_parameters=None).annotate(cards=Count("decks__cards"))
    )
    weights = presets.order_by("-cards").values_list("imported_parameters__weights", flat=True).first()
    return list(weights[SchedulerName.FSRS_6] if weights else Fsrs6().w)


def model_in_use(user: User) -> str:
    return user.active_parameters.model if user.active_parameters else SchedulerName.FSRS_6


def from_columns(columns: MemoryColumns) -> MemoryState | None:
    stability, difficulty, at_ms, day, stored = columns
    if stability is None or difficulty is None or at_ms is None or day is None:
        return None
    if stored is None:
        return MemoryState(Memory(stability, difficulty), at_ms, day)
    fsrs6, *others = (base.memory(*stored[base.name]) if base.name in stored else None for base in BASES)
    evidence = CardEvidence(*stored["evidence"]) if "evidence" in stored else None
    assert fsrs6
    return MemoryState(fsrs6, at_ms, day, tuple(others), Correction.of(stored["correction"]), evidence)


def to_columns(scheduler: Scheduler, state: MemoryState | None) -> MemoryColumns:
    """Return the values of `Card.MEMORY_FIELDS` for a memory state.

    The stability and difficulty columns hold the values of the model that schedules the card.
    """
    if state is None:
        return None, None, None, None, None
    fsrs6, at_ms, day, others, correction, evidence = state = scheduler.completed(state)
    if not others:
        return *fsrs6, at_ms, day, None
    memories = {base.name: memory for base, memory in zip(BASES, (fsrs6, *others), strict=True)}
    stored: dict[str, Any] = {name: list(memory) for name, memory in memories.items()}
    stored |= {"version": _STATE_VERSION, "correction": correction.numbers}
    if evidence and (limit := scheduler.limit(state)):
        blend = scheduler.blend(state)
        # `scheduling.card_state.recall_sql` reads the numbers of "recall" by position.
        stored["recall"] = [*limit, *blend.correction.numbers, *chain(*blend.curves)]
        stored["evidence"] = list(evidence)
    difficulty = memories.get(scheduler.name, fsrs6).difficulty
    return scheduler.days_until(state, 0.9), difficulty, at_ms, day, stored


def memory_state_of(card: Card) -> MemoryState | None:
    return from_columns(
        (card.stability, card.difficulty, card.last_answer_ms, card.last_answer_day, card.model_state)
    )


def start_of(card: Card) -> MemoryState | None:
    """Return the memory state from which a replay of the card's history starts, if the card has one."""
    return from_columns((card.start_stability, card.start_difficulty, card.start_ms, card.start_day, None))


def set_memory_state(card: Card, scheduler: Scheduler, state: MemoryState | None) -> None:
    vars(card).update(zip(Card.MEMORY_FIELDS, to_columns(scheduler, state), strict=True))


def set_start_state(card: Card, state: MemoryState | None) -> None:
    vars(card).update(zip(Card.START_FIELDS, to_columns(Scheduler(), state)[:4], strict=True))


def retrievability(user: User, card: Card, now_ms: int) -> float | None:
    """Return the card's recall probability at `now_ms` for display, or None if it has no memory state.

    This uses the exact elapsed time, although FSRS-6 schedules by whole study days.
    """
    if reading := reading_state_of(card):
        return reading.recall(now_ms)
    if (state := memory_state_of(card)) is None:
        return None
    return float(scheduler_for(user, card.live_deck.preset).recall(state, state.exact_elapsed_days(now_ms)))

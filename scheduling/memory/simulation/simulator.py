"""The inputs, the results and the entry point of a simulation."""

from typing import Any, NamedTuple

import numpy as np

from core.vocabulary import SchedulerName
from scheduling.memory.bases import BASES, MIX_OF_ONE, OTHER_BASES
from scheduling.memory.context import priors, records
from scheduling.memory.evidence import STAGES
from scheduling.memory.history import Floats
from scheduling.memory.scheduler import MemoryState, Scheduler
from scheduling.memory.simulation.habits import Habits

MODELS = tuple(SchedulerName)  # A deck's `model` is an index into this.
DECK = np.dtype(
    [
        *((name, np.int64) for name in ("parent", "new_limit", "review_limit", "new_counts_as_review")),
        *((name, np.int64) for name in ("learn_steps", "relearn_steps", "max_interval_days", "model")),
        ("factor", float),
        ("fsrs6", float, 21),
        ("others", float, (len(OTHER_BASES), max(len(base.model.weights) for base in OTHER_BASES))),
        ("mix", float, len(BASES)),  # This selects the base that schedules, unless the model is `context`.
        # These are the fields of `Evidence`. `usual` is all 0 if the weights have none.
        ("usual", float, 21),
        ("passed_gaps", float, STAGES),
        ("tested_gaps", float, STAGES),
        ("coefficients", float, len(priors.CONTEXT)),
    ]
)
# These are the first fields of `CardEvidence`. A simulation does not need the last.
_EVIDENCE_FIELDS = ("usual_stability", "usual_difficulty", "stage", "supported_days")
# Today is day 0. A new card has a stability of 0.
CARD = np.dtype(
    [
        *((name, np.int64) for name in ("deck", "last_day", "due_day")),
        *((name, float) for name in ("stability", "difficulty")),
        ("others", float, (len(OTHER_BASES), max(len(base.memory._fields) for base in OTHER_BASES))),
        *((name, float) for name in _EVIDENCE_FIELDS),
        ("context", records.CARD),  # Its correction applies under FSRS-7 too.
        ("random_state", np.uint64),
    ]
)


class DeckRules(NamedTuple):
    scheduler: Scheduler
    new_limit: int
    review_limit: int
    parent: int = -1  # This is the parent's index in the list of decks, or -1 for a top-level deck.
    new_counts_as_review: bool = True
    learn_steps: int = 2
    relearn_steps: int = 1
    max_interval_days: int = 36_500
    coefficients: Floats | None = None  # The `context` model keeps these, and learns nothing in a simulation.


class Totals(NamedTuple):
    """The results of a simulation. Each array has one value for each deck."""

    reviews: Floats  # New cards and learning steps do not count as reviews.
    new: Floats
    seconds: Floats
    known: Floats  # This is the sum of the cards' recall probabilities on the last day.
    waiting: Floats  # This counts the reviews that the daily limits leave overdue on the last day.


def simulate(
    decks: list[DeckRules],
    cards: Any,
    habits: Habits,
    retention: float,
    *,
    days: int,
    runs: int = 1,
    seed: int = 0,
    increasing_intervals: bool = True,
) -> Totals:
    """Return the mean totals of `runs` simulations.

    With `increasing_intervals`, each passing button gives a longer interval than the one before, as in the
    app. Without it, Good may give the same interval as Hard, as in fsrs-rs.
    """
    from scheduling.memory.simulation.kernel import run_days  # Importing numba takes over a second.

    table, random, totals = deck_table(decks), np.random.default_rng(seed), []
    for _ in range(runs):
        copy = cards.copy()
        copy["random_state"] = random.integers(2**63, size=len(cards))
        totals.append(run_days(table, copy, habits, retention, days, increasing_intervals))
    return Totals(*np.mean(totals, axis=0))


def deck_table(decks: list[DeckRules]) -> Any:
    table = np.zeros(len(decks), DECK)
    for row, (scheduler, *numbers, coefficients) in zip(table, decks, strict=True):
        for name, number in zip(DeckRules._fields[1:-1], numbers, strict=True):
            row[name] = number
        row["fsrs6"], row["factor"] = scheduler.fsrs6.w, scheduler.fsrs6.factor
        row["model"] = MODELS.index(SchedulerName(scheduler.name))
        row["coefficients"] = priors.SHIPPED.context[0] if coefficients is None else coefficients
        row["mix"] = MIX_OF_ONE.get(scheduler.name, 0)
        for weights, model in zip(row["others"], scheduler.others, strict=False):
            weights[: len(model.w)] = model.w
        if scheduler.evidence:
            for name, values in scheduler.evidence.as_json().items():
                row[name] = values
    return table


def studied_cards(scheduler: Scheduler, state: MemoryState, context_records: Any) -> Any:
    """Return a `CARD` for each of these states, with the card's context record. The caller sets the rest."""
    cards = np.zeros(len(context_records), CARD)
    cards["stability"], cards["difficulty"] = state.fsrs6
    cards["context"] = context_records
    for index, memory in enumerate(state.others):
        cards["others"][:, index, : len(memory)] = np.column_stack(memory)
    if state.others:
        for index, part in enumerate(scheduler.blend(state).correction.numbers):
            cards["context"]["correction"][:, index] = part
    if state.evidence:
        for name, values in zip(_EVIDENCE_FIELDS, state.evidence, strict=False):
            cards[name] = values
    return cards

"""Defines a plan's unsaved moves (`Proposal`) and the functions that all kinds of plan share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.basics.days import Day
from core.basics.errors import Conflict, InvalidInput
from core.models import Card, User
from core.models.cards import CardQuerySet
from scheduling.actions.due_date_moves import DueDateMoves
from scheduling.card_state.card_arrays import CardGroup, concatenated
from scheduling.card_state.exam_cards import exams_among
from scheduling.intervals.plan_adjustment import MAX_DAYS_AHEAD
from scheduling.learner_settings import LearnerSettings
from scheduling.memory.history import Floats, Ints, Mask
from scheduling.models import StudyPlan


@dataclass(frozen=True)
class Proposal:
    """What one plan does to the due dates that it is given."""

    plan: StudyPlan  # This copy has the last day and the new cards a day that go with the moves.
    moves: DueDateMoves
    facts: dict[str, Any]


def check_no_clash(plan: StudyPlan, in_force: Sequence[StudyPlan]) -> None:
    for other in (each for each in in_force if each.kind == plan.kind):
        if plan.kind == StudyPlan.Kind.EXAM:
            if (other.deck_id, other.search, other.last_day) == (plan.deck_id, plan.search, plan.last_day):
                raise Conflict("You already have a plan for this exam. Undo it to make another.")
        elif other.first_day <= plan.last_day and plan.first_day <= other.last_day:
            raise Conflict("You already have such a plan for some of these days. Undo it to make another.")


def check_day(field: str, day: Day, earliest: Day, today: Day, too_early: str) -> None:
    if day < earliest:
        raise InvalidInput(field, too_early)
    if day > today + MAX_DAYS_AHEAD:
        raise InvalidInput(field, "Choose a day within the next two years.")


def active_cards() -> CardQuerySet:
    return Card.objects.live().filter(suspended=False)


def recall_on(groups: Sequence[CardGroup], days: Day | Ints) -> Floats:
    """Return each card's recall on the given day, assuming that it is not answered before then.

    `days` is one day for all cards, or an array with a day for each card in the order of `groups`.
    """
    sizes = [len(group.ids) for group in groups]
    parts = np.split(np.broadcast_to(days, sum(sizes)), np.cumsum(sizes, dtype=np.int64))
    return np.asarray(
        concatenated(
            group.scheduler.recall(group.state, group.state.elapsed_days(part))
            for group, part in zip(groups, parts, strict=False)
        ),
        float,
    )


def in_exams(user: User, plans: Sequence[StudyPlan], groups: Sequence[CardGroup]) -> Mask:
    """Return a mask of the cards that an exam among these plans covers."""
    ids, deck_ids = concatenated(each.ids for each in groups), concatenated(each.deck_ids for each in groups)
    covered = np.zeros(len(ids), bool)
    for exam in exams_among(plans, LearnerSettings(user)):
        covered |= exam.mask(ids, deck_ids)
    return covered


def cost_of_waiting(groups: Sequence[CardGroup], today: Day, days: Ints) -> dict[str, Any]:
    """Return the mean recall of the postponed cards on their old due days and on their new ones."""
    due = np.maximum(concatenated(group.due_days for group in groups), today)
    if not (later := days > due).any():
        return {}
    cases = {"recall_when_due": due, "recall_as_planned": days}
    return {name: float(recall_on(groups, on)[later].mean()) for name, on in cases.items()}

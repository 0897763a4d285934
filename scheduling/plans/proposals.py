"""A plan before it is made, and what the three kinds share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import QuerySet

from core.domain.days import Day
from core.domain.errors import Conflict, InvalidInput
from core.models import Card, Deck, User
from scheduling.actions.due_date_moves import Plan
from scheduling.card_state.card_arrays import CardGroup, joined
from scheduling.intervals.plan_adjustment import MAX_DAYS_AHEAD
from scheduling.memory.history import Floats, Ints, Mask
from scheduling.models import StudyPlan


@dataclass(frozen=True)
class Proposal:
    plan: StudyPlan  # Not saved yet.
    moves: Plan
    facts: dict[str, Any]

    @property
    def summary(self) -> dict[str, Any]:
        moved_to = self.moves.due_after[self.moves.due_after != self.moves.due_before]
        last_day = max(self.plan.last_day, int(moved_to.max(initial=0)))
        return self.moves.summary(last_day - self.moves.today + 8) | self.facts


def check_no_clash(plan: StudyPlan, in_force: Sequence[StudyPlan]) -> None:
    for other in in_force:
        overlaps = other.first_day <= plan.last_day and plan.first_day <= other.last_day
        same_exam = (other.deck_id, other.last_day) == (plan.deck_id, plan.last_day)
        if other.kind == plan.kind and (same_exam if plan.deck else overlaps):
            raise Conflict(f"You already have a plan for this {plan.kind}. Undo it to make another.")


def check_day(field: str, day: Day, earliest: Day, today: Day, too_early: str) -> None:
    if day < earliest:
        raise InvalidInput(field, too_early)
    if day > today + MAX_DAYS_AHEAD:
        raise InvalidInput(field, "Plans reach two years ahead at most.")


def active_cards() -> QuerySet[Card]:
    return Card.objects.live().filter(suspended=False)


def recall_on(groups: Sequence[CardGroup], days: Day | Ints) -> Floats:
    """Of each card of the groups, end to end, if it is not answered before its day."""
    sizes = [len(group.ids) for group in groups]
    parts = np.split(np.broadcast_to(days, sum(sizes)), np.cumsum(sizes, dtype=np.int64))
    return np.asarray(
        joined(
            group.scheduler.recall(group.state, group.state.elapsed_days(part))
            for group, part in zip(groups, parts, strict=False)
        ),
        float,
    )


def examined_by(user: User, plans: Sequence[StudyPlan], groups: Sequence[CardGroup]) -> Mask:
    """Which cards are in the deck of one of these plans."""
    exams, decks = [plan.deck for plan in plans if plan.deck], Deck.objects.owned_by(user).live()
    examined = [deck.pk for deck in decks if any(exam.holds(deck) for exam in exams)]
    return np.isin(joined(group.deck_ids for group in groups), examined)


def cost_of_waiting(groups: Sequence[CardGroup], today: Day, days: Ints) -> dict[str, Any]:
    """The mean recall of the cards that are put off, when they were due and when they now are."""
    due = np.maximum(joined(group.due_days for group in groups), today)
    if not (later := days > due).any():
        return {}
    cases = {"recall_when_due": due, "recall_as_planned": days}
    return {name: float(recall_on(groups, on)[later].mean()) for name, on in cases.items()}

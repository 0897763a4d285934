"""A plan before it is made, and the making of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from django.db.models import QuerySet

from core.changes import Recorder
from core.days import Day
from core.errors import Conflict, InvalidInput
from core.models import Card, User
from core.writing import locked
from scheduling.memory.history import Floats, Ints
from scheduling.models import StudyPlan
from scheduling.moving import Plan, carry_out
from scheduling.planning.steering import MAX_DAYS_AHEAD, holidays_in, plans_in_force
from scheduling.population import CardGroup, joined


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


def adopt(user: User, proposal: Proposal, now_ms: int) -> StudyPlan:
    """The plan is stored before any card moves, so that it can be undone even if this is cut off."""
    plan = proposal.plan
    with locked(user):
        check_no_clash(plan, plans_in_force(user, proposal.moves.today))
        recorder = Recorder(user, now_ms, is_kept=True)
        plan.owner, plan.change = user, recorder.change
        plan.save()
    carry_out(recorder, proposal.moves, f"Moved %s for the {plan.kind}")
    return plan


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


def study_days(days: Iterable[Day], plans: Sequence[StudyPlan], at_most: int | None = None) -> Ints:
    """Those that are no holiday."""
    away = {day for holiday in holidays_in(plans) for day in holiday}
    return np.fromiter(islice((day for day in days if day not in away), at_most), np.int64)


def recall_on(groups: Sequence[CardGroup], days: Day | Ints) -> Floats:
    """Of each card of the groups, end to end, if it is not answered before its day."""
    sizes = [len(group.ids) for group in groups]
    parts = np.split(np.broadcast_to(days, sum(sizes)), np.cumsum(sizes, dtype=np.int64))
    return np.asarray(
        joined(
            group.scheduler.recall(group.trace, group.trace.days_before(part))
            for group, part in zip(groups, parts, strict=False)
        ),
        float,
    )

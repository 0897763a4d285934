"""Computes the due dates that a rescheduling and all of a learner's plans give together.

Nothing is written here. A preview shows the result, and `scheduling.plans.applying` saves the same result.
"""

from collections.abc import Callable, Container, Sequence
from copy import copy
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

from core.basics.days import Day
from core.basics.errors import InvalidInput
from core.models import User
from scheduling.actions.due_date_moves import DueDateMoves, Move, after_moves, movable_cards, moves_by_model
from scheduling.card_state.card_arrays import CardGroup, concatenated, groups_of
from scheduling.models import StudyPlan
from scheduling.plans.backlog import new_backlog, propose_backlog
from scheduling.plans.exam import new_exam, propose_exam
from scheduling.plans.holiday import new_holiday, propose_holiday
from scheduling.plans.proposals import Proposal, active_cards, check_no_clash
from scheduling.plans.stored_moves import StoredMove, stored_moves


class _Kind(NamedTuple):
    new: Callable[..., StudyPlan]
    propose: Callable[[User, Day, StudyPlan, list[StudyPlan], list[CardGroup]], Proposal]


# Plans are computed in this order, and each starts from the due dates that those before it gave.
_KINDS: dict[str, _Kind] = {
    StudyPlan.Kind.HOLIDAY: _Kind(new_holiday, propose_holiday),
    StudyPlan.Kind.EXAM: _Kind(new_exam, propose_exam),
    StudyPlan.Kind.BACKLOG: _Kind(new_backlog, propose_backlog),
}


@dataclass(frozen=True)
class Rescheduling:
    """Asks for the due dates that the model gives, before the plans move them."""

    deck_ids: Sequence[int] | None = None  # None means all decks.
    spread_days: int = 1
    only_earlier: bool = False


@dataclass(frozen=True)
class Planning:
    """New due dates for a learner's cards, and the state of the cards from which they were computed."""

    versions: dict[int, int]
    stored: dict[int, list[StoredMove]]
    by_model: dict[int, Move]
    proposals: list[Proposal]
    overall: DueDateMoves  # These lead from the present due dates to the final ones.
    new: Proposal | None  # This is the one of `proposals` whose plan is being made.

    def cards_to_write(self) -> list[int]:
        """Return the cards whose stored moves are not yet those that were computed."""

        def differs(pk: int) -> bool:
            stored = self.stored.get(pk, [])
            wanted = [
                (each.plan.pk, each.moves.moves[pk].due_day)
                for each in self.proposals
                if pk in each.moves.moves
            ]
            # The day that a stored move gave is the day from which the next one started.
            return [plan_id for plan_id, _ in wanted] != [move.plan_id for move in stored] or any(
                day != move.before.due_day for (_, day), move in zip(wanted, stored[1:], strict=False)
            )

        return [pk for pk in self.versions if pk in self.by_model or pk in self.overall.moves or differs(pk)]


def plan_due_dates(
    user: User,
    today: Day,
    *,
    rescheduling: Rescheduling | None = None,
    already_rescheduled: Container[int] = (),
    new_plan: StudyPlan | None = None,
) -> Planning:
    """Start from the due dates without any plan, reschedule them if asked, and apply each plan in order."""
    plans = StudyPlan.objects.in_force(user, today)
    if new_plan:
        check_no_clash(new_plan, plans)
    present = groups_of(user, active_cards())
    stored = stored_moves(plans)
    groups, by_model = after_moves(present, {pk: moves[0].before for pk, moves in stored.items()}), {}
    if rescheduling:
        card_ids = {pk for pk in _movable_ids(user, rescheduling) if pk not in already_rescheduled}
        by_model = moves_by_model(
            today, groups, card_ids, rescheduling.spread_days, only_earlier=rescheduling.only_earlier
        ).moves
        groups = after_moves(groups, by_model)

    plans, proposals = sorted([*plans, new_plan] if new_plan else plans, key=_planning_order), []
    for plan in plans:
        proposals.append(_propose(user, today, plan, [each for each in plans if each is not plan], groups))
        groups = after_moves(groups, proposals[-1].moves.moves)
    versions = {
        pk: version
        for group in present
        for pk, version in zip(group.ids.tolist(), group.versions.tolist(), strict=True)
    }
    overall = DueDateMoves.of(today, present, concatenated(group.due_days for group in groups))
    new = next((each for each in proposals if each.plan.pk is None), None)
    return Planning(versions, stored, by_model, proposals, overall, new)


def preview_rescheduling(user: User, at_ms: int, rescheduling: Rescheduling) -> dict[str, Any]:
    return plan_due_dates(user, user.calendar.day_of(at_ms), rescheduling=rescheduling).overall.summary()


def propose_plan(user: User, at_ms: int, kind: str, **options: Any) -> Planning:
    """Compute a new plan together with those in force. Raise `Conflict` if one of them clashes with it."""
    today = user.calendar.day_of(at_ms)
    return plan_due_dates(user, today, new_plan=_KINDS[kind].new(user, today, **options))


def preview_plan(planning: Planning) -> tuple[StudyPlan, dict[str, Any]]:
    """Return the new plan, and what making it would do."""
    assert planning.new
    plan, overall = planning.new.plan, planning.overall
    last_day = max([plan.last_day, *(move.due_day for move in planning.new.moves.moves.values())])
    return plan, overall.summary(last_day - overall.today + 8) | planning.new.facts


def _planning_order(plan: StudyPlan) -> tuple[float, ...]:
    return list(_KINDS).index(plan.kind), plan.last_day, plan.pk or inf


def _movable_ids(user: User, rescheduling: Rescheduling) -> list[int]:
    cards = movable_cards().filter(owner=user)
    if rescheduling.deck_ids is not None:
        cards = cards.filter(deck__in=rescheduling.deck_ids)
    return list(cards.values_list("pk", flat=True))


def _propose(
    user: User, today: Day, plan: StudyPlan, others: list[StudyPlan], groups: list[CardGroup]
) -> Proposal:
    plan = copy(plan)
    try:
        return _KINDS[plan.kind].propose(user, today, plan, others, groups)
    except InvalidInput:
        if plan.pk is None:
            raise
    # Nothing is left to plan, for example on the day of an exam. A backlog plan ends then.
    if plan.kind == StudyPlan.Kind.BACKLOG:
        plan.last_day = today - 1
    return Proposal(plan, DueDateMoves.of(today, groups, concatenated(each.due_days for each in groups)), {})

"""Creates study plans, and recomputes them when something else reschedules the learner's cards."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

from core.basics.days import Day, now_ms
from core.basics.errors import InvalidInput
from core.models import User
from core.undo.recording import Recorder
from core.undo.restoring import undo_parts
from core.writes.writer import writing
from scheduling.actions.due_date_moves import apply_moves
from scheduling.actions.manual_reviews import undo_manual_reviews
from scheduling.models import StudyPlan
from scheduling.plans.backlog import propose_backlog
from scheduling.plans.exam import propose_exam
from scheduling.plans.holiday import propose_holiday
from scheduling.plans.proposals import Proposal, check_no_clash

# Plans are computed in this order, and each kind takes account of the kinds before it.
_PROPOSERS: dict[str, Callable[..., Proposal]] = {
    StudyPlan.Kind.HOLIDAY: propose_holiday,
    StudyPlan.Kind.EXAM: propose_exam,
    StudyPlan.Kind.BACKLOG: propose_backlog,
}


def propose(user: User, at_ms: int, kind: str, **options: Any) -> Proposal:
    """Compute a plan of this kind and its moves without saving them.

    Raise `Conflict` if another plan clashes.
    """
    today = user.calendar.day_of(at_ms)
    others = StudyPlan.objects.in_force(user, today)
    proposal = _PROPOSERS[kind](user, today, others, **options)
    check_no_clash(proposal.plan, others)
    return proposal


def adopt(user: User, proposal: Proposal, at_ms: int) -> StudyPlan:
    """Save the proposed plan and move its cards.

    The plan is saved before any card moves, so that it can be undone even if this function is interrupted.
    """
    plan = proposal.plan
    with writing(user) as writer:
        check_no_clash(plan, others := StudyPlan.objects.in_force(user, proposal.moves.today))
        plan.owner, plan.change = user, Recorder(user, at_ms, key=uuid4(), is_kept=True).change
        writer.create(plan)
    # The proposal was computed from due dates that other plans had moved, so all plans are recomputed in
    # order.
    if others:
        _undo_plan_moves(user, others)
        _recompute_plans(user, at_ms)
        plan.refresh_from_db()
    else:
        _move(user, plan, proposal, at_ms)
    return plan


@contextmanager
def without_plan_moves(user: User) -> Iterator[None]:
    """Undo the moves of all active plans before the `with` block, and recompute the plans after it."""
    _undo_plan_moves(user, StudyPlan.objects.in_force(user, user.calendar.day_of(now_ms())))
    try:
        yield
    finally:
        _recompute_plans(user, now_ms())


def _undo_plan_moves(user: User, plans: list[StudyPlan]) -> None:
    for plan in reversed(_in_planning_order(plans)):
        undo_parts(user, plan.change, undo_manual_reviews)
        plan.change.parts.all().delete()


def _recompute_plans(user: User, at_ms: int) -> None:
    today = user.calendar.day_of(at_ms)
    plans = _in_planning_order(StudyPlan.objects.in_force(user, today))
    for plan in plans:
        others = [other for other in plans if other != plan]
        if plan.kind == StudyPlan.Kind.BACKLOG:
            # The plan ends here, unless the proposal below finds a backlog that can still be cleared.
            plan.last_day = today - 1
        # This error means that nothing is left to plan, for example on the day of an exam.
        with suppress(InvalidInput):
            proposal = _PROPOSERS[plan.kind](user, today, others, **_options_of(plan, today))
            plan.last_day, plan.new_per_day = proposal.plan.last_day, proposal.plan.new_per_day
            _move(user, plan, proposal, at_ms)
        with writing(user) as writer:
            writer.save(plan, ["last_day", "new_per_day"])


def _in_planning_order(plans: list[StudyPlan]) -> list[StudyPlan]:
    return sorted(plans, key=lambda plan: list(_PROPOSERS).index(plan.kind))


def _options_of(plan: StudyPlan, today: Day) -> dict[str, Any]:
    if plan.deck:
        return {"deck": plan.deck, "day": plan.last_day, "recall": plan.recall}
    if plan.minutes:
        return {"minutes": plan.minutes}
    return {"first_day": max(plan.first_day, today), "last_day": plan.last_day}


def _move(user: User, plan: StudyPlan, proposal: Proposal, at_ms: int) -> None:
    apply_moves(Recorder(user, at_ms, key=plan.change.key), proposal.moves, f"Moved %s for the {plan.kind}")

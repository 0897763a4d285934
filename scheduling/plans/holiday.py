"""Clearing some days of reviews."""

from itertools import count

import numpy as np

from core.domain.days import Day
from core.models import User
from scheduling.actions.due_date_moves import Plan
from scheduling.card_state.card_arrays import groups_of, joined
from scheduling.intervals.plan_adjustment import study_days
from scheduling.memory.history import Ints
from scheduling.models import StudyPlan
from scheduling.plans.proposals import (
    Proposal,
    active_cards,
    check_day,
    cost_of_waiting,
    examined_by,
    recall_on,
)


def propose_holiday(
    user: User, today: Day, others: list[StudyPlan], *, first_day: Day, last_day: Day
) -> Proposal:
    """Its reviews are shared evenly by as many days before and after it as it is long.

    The places before it go to the cards that would lose most by waiting.
    """
    check_day("first_day", first_day, today, today, "Choose today or a later day.")
    check_day("last_day", last_day, first_day, today, "The last day is before the first.")
    plan = StudyPlan(kind=StudyPlan.Kind.HOLIDAY, first_day=first_day, last_day=last_day)
    length = last_day - first_day + 1
    before = study_days(range(first_day - 1, today - 1, -1), others, length)[::-1]
    after = study_days(count(last_day + 1), others, length)

    groups = groups_of(user, active_cards())
    due, answered = joined(group.due_days for group in groups), joined(group.state.day for group in groups)
    days, expected = due.copy(), np.maximum(due, today)
    clashes = (expected >= first_day) & (expected <= last_day)
    when_due, on_return = recall_on(groups, expected), recall_on(groups, int(after[0]))
    loss = when_due - recall_on(groups, int(after[len(after) // 2]))
    exams_soon = [each for each in others if first_day <= each.last_day <= after[-1]]
    loss[examined_by(user, exams_soon, groups)] = np.inf
    may_go_early = np.flatnonzero(clashes & (answered < before.max(initial=0)))
    places = max(clashes.sum() * len(before) // (len(before) + length), np.isinf(loss[may_go_early]).sum())
    early = may_go_early[np.argsort(-loss[may_go_early], kind="stable")][:places]
    # A long interval hardly notices some days less, so those go first.
    early = early[np.argsort((answered - due)[early], kind="stable")]
    days[early] = np.maximum(
        _shared(before, len(early)), before[np.searchsorted(before, answered[early] + 1)]
    )

    late = np.setdiff1d(np.flatnonzero(clashes), early)
    late = late[np.argsort((recall_on(groups, int(after[-1]) + 1) - on_return)[late], kind="stable")]
    days[late] = _shared(after, len(late))

    facts = {"cards": int(clashes.sum()), "overdue": int(((due < today) & ~clashes).sum())}
    return Proposal(plan, Plan.of(today, groups, days), facts | cost_of_waiting(groups, today, days))


def _shared(days: Ints, cards: int) -> Ints:
    return np.asarray(days[np.arange(cards) * len(days) // max(cards, 1)])

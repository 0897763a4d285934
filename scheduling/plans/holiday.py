"""Plans how to move all reviews out of a range of days."""

from itertools import count

import numpy as np

from core.basics.days import Day
from core.models import User
from scheduling.actions.due_date_moves import DueDateMoves
from scheduling.card_state.card_arrays import CardGroup, concatenated
from scheduling.intervals.plan_adjustment import study_days
from scheduling.memory.history import Ints
from scheduling.models import StudyPlan
from scheduling.plans.proposals import (
    Proposal,
    check_day,
    cost_of_waiting,
    in_exams,
    recall_on,
)


def new_holiday(user: User, today: Day, *, first_day: Day, last_day: Day) -> StudyPlan:
    check_day("first_day", first_day, today, today, "Choose today or a later day.")
    check_day("last_day", last_day, first_day, today, "The last day is before the first.")
    return StudyPlan(kind=StudyPlan.Kind.HOLIDAY, first_day=first_day, last_day=last_day)


def propose_holiday(
    user: User, today: Day, plan: StudyPlan, others: list[StudyPlan], groups: list[CardGroup]
) -> Proposal:
    """Spread the holiday's reviews evenly over the days before and after it.

    Each side uses up to as many days as the holiday has. The cards that would lose the most recall by waiting
    are moved before the holiday.
    """
    first_day, last_day = max(plan.first_day, today), plan.last_day
    length = last_day - first_day + 1
    before = study_days(range(first_day - 1, today - 1, -1), others, length)[::-1]
    after = study_days(count(last_day + 1), others, length)

    due, answered = (
        concatenated(group.due_days for group in groups),
        concatenated(group.state.day for group in groups),
    )
    days, expected = due.copy(), np.maximum(due, today)
    clashes = (expected >= first_day) & (expected <= last_day)
    when_due, on_return = recall_on(groups, expected), recall_on(groups, int(after[0]))
    loss = when_due - recall_on(groups, int(after[len(after) // 2]))
    exams_soon = [each for each in others if first_day <= each.last_day <= after[-1]]
    loss[in_exams(user, exams_soon, groups)] = np.inf
    may_go_early = np.flatnonzero(clashes & (answered < before.max(initial=0)))
    early_count = max(
        clashes.sum() * len(before) // (len(before) + length), np.isinf(loss[may_go_early]).sum()
    )
    early = may_go_early[np.argsort(-loss[may_go_early], kind="stable")][:early_count]
    # Cards with the longest intervals get the earliest days, because a few days less matters least to them.
    early = early[np.argsort((answered - due)[early], kind="stable")]
    days[early] = np.maximum(
        _spread_evenly(before, len(early)), before[np.searchsorted(before, answered[early] + 1)]
    )

    late = np.setdiff1d(np.flatnonzero(clashes), early)
    late = late[np.argsort((recall_on(groups, int(after[-1]) + 1) - on_return)[late], kind="stable")]
    days[late] = _spread_evenly(after, len(late))

    facts = {"cards": int(clashes.sum()), "overdue": int(((due < today) & ~clashes).sum())}
    return Proposal(plan, DueDateMoves.of(today, groups, days), facts | cost_of_waiting(groups, today, days))


def _spread_evenly(days: Ints, cards: int) -> Ints:
    """Return a day for each of `cards` cards, spread evenly over `days` in order."""
    return np.asarray(days[np.arange(cards) * len(days) // max(cards, 1)])

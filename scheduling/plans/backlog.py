"""Plans how to clear overdue reviews within a given number of minutes a day."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from core.basics.days import Day
from core.basics.errors import InvalidInput
from core.models import User
from scheduling.actions.due_date_moves import DueDateMoves
from scheduling.card_state.card_arrays import CardGroup, concatenated
from scheduling.card_state.history_arrays import load_history
from scheduling.intervals.plan_adjustment import study_days
from scheduling.memory.history import Ints, Mask
from scheduling.memory.simulation.habits import Habits, habits_of
from scheduling.models import StudyPlan
from scheduling.plans.proposals import Proposal, cost_of_waiting, in_exams
from scheduling.plans.simulation import PlanSimulation, expected_seconds

MAX_MINUTES, MAX_DAYS = 720, 365
_RECALL_LOSS_DAYS = 7


def new_backlog(user: User, today: Day, *, minutes: int) -> StudyPlan:
    if not 1 <= minutes <= MAX_MINUTES:
        raise InvalidInput("minutes", f"Choose from 1 to {MAX_MINUTES} minutes.")
    return StudyPlan(kind=StudyPlan.Kind.BACKLOG, first_day=today, last_day=today, minutes=minutes)


def propose_backlog(
    user: User, today: Day, plan: StudyPlan, others: list[StudyPlan], groups: list[CardGroup]
) -> Proposal:
    due = concatenated(group.due_days for group in groups)
    if not (waiting := int((due <= today).sum())):
        raise InvalidInput("minutes", "No review is due, so there is nothing to catch up on.")
    days = study_days(count(today), others, MAX_DAYS).tolist()
    examined, habits = in_exams(user, others, groups), habits_of(load_history(user))
    catch_up, minutes = partial(_catch_up, today, days, groups, examined, habits), plan.minutes or 0
    if (found := catch_up(minutes)) is None:
        # Finding the minutes takes several simulations, and only a new plan's refusal is shown.
        advice = "" if plan.pk else _advice(catch_up, minutes)
        raise InvalidInput("minutes", f"At that pace you would not catch up within a year. {advice}")

    plan.last_day = found.last_day
    facts = {"cards": waiting, "minutes_at_once": found.seconds_at_once / 60}
    intervals = concatenated(group.interval_days for group in groups)
    moves = DueDateMoves.of(today, groups, found.due_days, intervals)
    return Proposal(plan, moves, facts | cost_of_waiting(groups, today, found.due_days))


class _CatchingUp(NamedTuple):
    due_days: Ints
    last_day: Day
    seconds_at_once: float


def _catch_up(
    today: Day, days: list[Day], groups: list[CardGroup], examined: Mask, habits: Habits, minutes: int
) -> _CatchingUp | None:
    """Simulate one day after another until no due card is left, and give each card the day it was studied.

    Each day first takes the cards of an exam and the cards that earlier simulated answers made due again. The
    remaining time goes to the cards that would lose the most recall in another week, per second of study.
    Return None if cards are still left after the last of `days`.
    """
    simulation = PlanSimulation(groups)
    due_days, has_day, at_once = simulation.due.copy(), examined.copy(), 0.0
    for day in days:
        cards = np.flatnonzero(simulation.due <= day)
        recall = simulation.recall(cards, day)
        seconds = expected_seconds(habits, recall)
        at_once = at_once or float(seconds.sum())
        value = np.where(
            has_day[cards], np.inf, (recall - simulation.recall(cards, day + _RECALL_LOSS_DAYS)) / seconds
        )
        order = np.argsort(-value, kind="stable")
        taken = cards[order][(seconds[order].cumsum() <= 60 * minutes) | has_day[cards[order]]]
        if day > today:
            due_days[taken[~has_day[taken]]] = day
        has_day[taken] = True
        simulation.answer(taken, day)
        if len(taken) == len(cards):
            return _CatchingUp(due_days, day, at_once)
    return None


def _advice(catch_up: Callable[[int], _CatchingUp | None], too_few: int) -> str:
    """Return a sentence with the fewest minutes a day that are enough, found by bisection."""
    more = range(too_few + 1, MAX_MINUTES + 1)
    index = bisect_left(more, True, key=lambda minutes: catch_up(minutes) is not None)
    if index == len(more):
        return f"Even {MAX_MINUTES} minutes a day would be too few. Suspend some cards first."
    return f"{more[index]} minutes a day would be enough."

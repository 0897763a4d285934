"""Plans how to clear overdue reviews within a given number of minutes a day."""

from itertools import count

import numpy as np

from core.basics.days import Day
from core.basics.errors import InvalidInput
from core.models import User
from scheduling.actions.due_date_moves import DueDateMoves
from scheduling.card_state.card_arrays import concatenated, groups_of
from scheduling.card_state.history_arrays import load_history
from scheduling.intervals.plan_adjustment import study_days
from scheduling.memory.simulation.habits import habits_of
from scheduling.models import StudyPlan
from scheduling.plans.proposals import Proposal, active_cards, cost_of_waiting, in_exam_decks
from scheduling.plans.simulation import PlanSimulation, expected_seconds

MAX_MINUTES, MAX_DAYS = 720, 365
_RECALL_LOSS_DAYS = 7


def propose_backlog(user: User, today: Day, others: list[StudyPlan], *, minutes: int) -> Proposal:
    """Simulate one day after another until no due card is left, and give each card the day it was studied.

    Each day first takes the cards of an exam and the cards that earlier simulated answers made due again. The
    remaining time goes to the cards that would lose the most recall in another week, per second of study.
    """
    if not 1 <= minutes <= MAX_MINUTES:
        raise InvalidInput("minutes", f"Give 1 to {MAX_MINUTES} minutes.")
    plan = StudyPlan(kind=StudyPlan.Kind.BACKLOG, first_day=today, last_day=today, minutes=minutes)
    groups = groups_of(user, active_cards())
    due = concatenated(group.due_days for group in groups)
    if not (waiting := int((due <= today).sum())):
        raise InvalidInput("minutes", "No review is due, so there is nothing to catch up on.")

    simulation, habits = PlanSimulation(groups), habits_of(load_history(user))
    days, has_day, at_once = due.copy(), in_exam_decks(user, others, groups), 0.0
    for day in study_days(count(today), others, MAX_DAYS).tolist():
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
            days[taken[~has_day[taken]]] = day
        has_day[taken] = True
        simulation.answer(taken, day)
        if len(taken) == len(cards):
            plan.last_day = day
            break
    else:
        raise InvalidInput("minutes", "At that pace you would not catch up within a year. Give more minutes.")

    facts = {"cards": waiting, "minutes_at_once": at_once / 60, **cost_of_waiting(groups, today, days)}
    return Proposal(
        plan,
        DueDateMoves.of(today, groups, days, concatenated(group.interval_days for group in groups)),
        facts,
    )

"""Plans reviews so that each card of a deck reaches a target recall on the day of an exam."""

from math import ceil
from typing import Any

import numpy as np

from core.basics.days import Day
from core.basics.errors import InvalidInput
from core.collection_rules.decks import with_subdecks
from core.models import Deck, User
from scheduling.actions.due_date_moves import DueDateMoves
from scheduling.card_state.card_arrays import CardGroup, concatenated
from scheduling.card_state.history_arrays import load_history
from scheduling.intervals.plan_adjustment import shortest_wait_for_exam, study_days
from scheduling.memory.history import Ints
from scheduling.memory.simulation.habits import habits_of
from scheduling.models import StudyPlan
from scheduling.plans.proposals import (
    Proposal,
    active_cards,
    check_day,
    in_exam_decks,
    recall_on,
)
from scheduling.plans.simulation import PlanSimulation, expected_seconds
from scheduling.retention.policy import check_retention

# New cards are introduced within this fraction of the remaining days, because a card first seen just before
# the exam would get no review.
_SHARE_FOR_NEW = 0.75
_SHARE_FOR_OVERDUE, _FEW_OVERDUE = 0.5, 50


def new_exam(today: Day, *, deck: Deck, day: Day, recall: float) -> StudyPlan:
    check_day("day", day, today + 1, today, "Choose a day after today.")
    check_retention("recall", recall)
    return StudyPlan(kind=StudyPlan.Kind.EXAM, first_day=today, last_day=day, deck=deck, recall=recall)


def propose_exam(
    user: User, today: Day, plan: StudyPlan, others: list[StudyPlan], groups: list[CardGroup]
) -> Proposal:
    """Give one extra review to each card whose recall would be below the target on the exam day.

    The review goes on the least busy day that is late enough for recall to stay on target. Cards that are due
    before the exam anyway are handled by `PlanAdjustment` when they are answered.
    """
    deck, day, recall = plan.deck, plan.last_day, plan.recall or 0
    assert deck is not None
    if deck.is_reading:
        raise InvalidInput("deck", "A reading deck has no reviews to plan.")
    if not len(available_days := study_days(range(today, day), others)):
        raise InvalidInput("day", "Every day until then is a holiday.")

    days, on_the_day = concatenated(group.due_days for group in groups), recall_on(groups, day)
    examined = in_exam_decks(user, [plan], groups)
    overdue = np.flatnonzero(examined & (days < today))
    overdue = overdue[np.argsort(on_the_day[overdue], kind="stable")]
    per_day = max(_FEW_OVERDUE, ceil(len(overdue) / ceil(len(available_days) * _SHARE_FOR_OVERDUE)))
    days[overdue[per_day:]] = available_days[np.arange(per_day, len(overdue)) // per_day]
    falling_short = np.flatnonzero(examined & (days >= day) & (on_the_day < recall))
    _bring_forward(today, plan, groups, falling_short, days, available_days)

    new = (
        active_cards()
        .filter(deck__in=with_subdecks(deck).filter(mode=Deck.Mode.GRADED), stability=None)
        .count()
    )
    plan.new_per_day = ceil(new / ceil(len(available_days) * _SHARE_FOR_NEW))
    facts: dict[str, Any] = {"cards": int(examined.sum()) + new, "new": new, "new_per_day": plan.new_per_day}
    if examined.any():
        facts["recall_unstudied"] = float(on_the_day[examined].mean())
        facts |= _simulated_result(user, plan, groups, np.flatnonzero(examined), days, available_days)
    return Proposal(plan, DueDateMoves.of(today, groups, days), facts)


def _bring_forward(
    today: Day, plan: StudyPlan, groups: list[CardGroup], cards: Ints, days: Ints, available_days: Ints
) -> None:
    """Write a day before the exam into `days` for each card, starting with the cards that have fewest
    options.
    """
    day = plan.last_day
    earliest = concatenated(
        group.state.day + shortest_wait_for_exam(group.scheduler, group.state, plan) for group in groups
    )
    first_indexes = np.minimum(np.searchsorted(available_days, earliest), len(available_days) - 1)
    load = np.bincount(np.maximum(days[days < day] - today, 0), minlength=day - today)[available_days - today]
    for card in cards[np.argsort(-first_indexes[cards], kind="stable")]:
        day_index = len(available_days) - 1 - int(load[first_indexes[card] :][::-1].argmin())
        days[card] = available_days[day_index]
        load[day_index] += 1


def _simulated_result(
    user: User, plan: StudyPlan, groups: list[CardGroup], cards: Ints, days: Ints, available_days: Ints
) -> dict[str, Any]:
    """Simulate the plan, and return the mean recall at the exam and the minutes of study a day.

    New cards are not included. A review that `PlanAdjustment` would add is assumed to fall in the middle of
    the days that it can choose from.
    """
    simulation, habits, seconds = PlanSimulation(groups), habits_of(load_history(user)), 0.0
    simulation.due = days.copy()
    for day in available_days.tolist():
        due = cards[simulation.due[cards] <= day]
        seconds += expected_seconds(habits, simulation.recall(due, day)).sum()
        simulation.answer(due, day)
        short = due[simulation.recall(due, plan.last_day) < (plan.recall or 0)]
        once_more = min(day + ceil(0.75 * (plan.last_day - day)), available_days[-1])
        simulation.due[short] = np.minimum(simulation.due[short], once_more)
    expected = float(simulation.recall(cards, plan.last_day).mean())
    return {"recall_as_planned": expected, "minutes": seconds / 60 / len(available_days)}

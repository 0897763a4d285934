"""Reaching a chosen recall on one day, for each card of a deck."""

from math import ceil
from typing import Any

import numpy as np

from core.content.decks import with_subdecks
from core.domain.days import Day
from core.domain.errors import InvalidInput
from core.models import Deck, User
from scheduling.actions.due_date_moves import Plan
from scheduling.card_state.card_arrays import CardGroup, groups_of, joined
from scheduling.card_state.history_arrays import load_history
from scheduling.intervals.plan_adjustment import shortest_lasting_wait, study_days
from scheduling.memory.history import Ints
from scheduling.memory.simulation.habits import habits_of
from scheduling.models import StudyPlan
from scheduling.plans.proposals import (
    Proposal,
    active_cards,
    check_day,
    examined_by,
    recall_on,
)
from scheduling.plans.simulation import PlanSimulation, expected_seconds
from scheduling.retention.policy import check_retention

_SHARE_FOR_NEW = 0.75  # Of the days left. A card that is met on the eve has had no review.
_SHARE_FOR_OVERDUE, _FEW_OVERDUE = 0.5, 50


def propose_exam(
    user: User, today: Day, others: list[StudyPlan], *, deck: Deck, day: Day, recall: float
) -> Proposal:
    """A card that would fall short gets one more review, on the quietest day from which that lasts.

    Cards that come up before the exam anyway are steered when they are answered.
    """
    check_day("day", day, today + 1, today, "Choose a day after today.")
    check_retention("recall", recall)
    if deck.is_reading:
        raise InvalidInput("deck", "A reading deck has no reviews to plan.")
    if not len(free := study_days(range(today, day), others)):
        raise InvalidInput("day", "Every day until then is a holiday.")
    plan = StudyPlan(kind=StudyPlan.Kind.EXAM, first_day=today, last_day=day, deck=deck, recall=recall)

    groups = groups_of(user, active_cards())
    days, on_the_day = joined(group.due_days for group in groups), recall_on(groups, day)
    examined = examined_by(user, [plan], groups)
    overdue = np.flatnonzero(examined & (days < today))
    overdue = overdue[np.argsort(on_the_day[overdue], kind="stable")]
    per_day = max(_FEW_OVERDUE, ceil(len(overdue) / ceil(len(free) * _SHARE_FOR_OVERDUE)))
    days[overdue[per_day:]] = free[np.arange(per_day, len(overdue)) // per_day]
    _bring_forward(plan, groups, np.flatnonzero(examined & (days >= day) & (on_the_day < recall)), days, free)

    new = (
        active_cards()
        .filter(deck__in=with_subdecks(deck).filter(mode=Deck.Mode.GRADED), stability=None)
        .count()
    )
    plan.new_per_day = ceil(new / ceil(len(free) * _SHARE_FOR_NEW))
    facts: dict[str, Any] = {"cards": int(examined.sum()) + new, "new": new, "new_per_day": plan.new_per_day}
    if examined.any():
        facts["recall_unstudied"] = float(on_the_day[examined].mean())
        facts |= _outlook(user, plan, groups, np.flatnonzero(examined), days, free)
    return Proposal(plan, Plan.of(today, groups, days), facts)


def _bring_forward(plan: StudyPlan, groups: list[CardGroup], cards: Ints, days: Ints, free: Ints) -> None:
    """Gives the cards their new days in `days`, those with least choice first."""
    today, day = plan.first_day, plan.last_day
    earliest = joined(
        group.state.day + shortest_lasting_wait(group.scheduler, group.state, plan) for group in groups
    )
    first_places = np.minimum(np.searchsorted(free, earliest), len(free) - 1)
    load = np.bincount(np.maximum(days[days < day] - today, 0), minlength=day - today)[free - today]
    for card in cards[np.argsort(-first_places[cards], kind="stable")]:
        place = len(free) - 1 - int(load[first_places[card] :][::-1].argmin())
        days[card] = free[place]
        load[place] += 1


def _outlook(
    user: User, plan: StudyPlan, groups: list[CardGroup], cards: Ints, days: Ints, free: Ints
) -> dict[str, Any]:
    """For the cards that the learner has met. A steered review is taken to fall mid-way in its range."""
    simulation, habits, seconds = PlanSimulation(groups), habits_of(load_history(user)), 0.0
    simulation.due = days.copy()
    for day in free.tolist():
        due = cards[simulation.due[cards] <= day]
        seconds += expected_seconds(habits, simulation.recall(due, day)).sum()
        simulation.answer(due, day)
        short = due[simulation.recall(due, plan.last_day) < (plan.recall or 0)]
        once_more = min(day + ceil(0.75 * (plan.last_day - day)), free[-1])
        simulation.due[short] = np.minimum(simulation.due[short], once_more)
    expected = float(simulation.recall(cards, plan.last_day).mean())
    return {"recall_as_planned": expected, "minutes": seconds / 60 / len(free)}

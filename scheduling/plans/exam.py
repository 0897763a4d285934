"""Plans reviews so that each of an exam's cards reaches a target recall on the day of the exam."""

from math import ceil
from typing import Any

import numpy as np

from core.basics.days import Day, now_ms
from core.basics.errors import InvalidInput
from core.models import Deck, User
from core.vocabulary import Phase
from scheduling.actions.due_date_moves import DueDateMoves
from scheduling.card_state.card_arrays import CardGroup, concatenated
from scheduling.card_state.exam_cards import exam_of
from scheduling.card_state.searching import find_card_ids
from scheduling.intervals.plan_adjustment import new_per_day_for_exam, shortest_wait_for_exam, study_days
from scheduling.learner_settings import LearnerSettings
from scheduling.memory.history import Ints
from scheduling.models import MAX_EXAM_SEARCH, StudyPlan
from scheduling.plans.exam_simulation import ExamSimulation
from scheduling.plans.proposals import Proposal, active_cards, check_day, recall_on
from scheduling.retention.policy import check_retention

_SHARE_FOR_OVERDUE, _FEW_OVERDUE = 0.5, 50


def new_exam(
    user: User, today: Day, *, day: Day, recall: float, deck: Deck | None = None, q: str = "", name: str = ""
) -> StudyPlan:
    """Return an unsaved plan for the cards that are in `deck` and match the search `q`."""
    check_day("day", day, today + 1, today, "Choose a day after today.")
    check_retention("recall", recall)
    if not (deck or q.strip()):
        raise InvalidInput("deck", "Choose a deck, or give a search.")
    if deck and deck.is_reading:
        raise InvalidInput("deck", "A reading deck has no reviews to plan.")
    if len(q) > MAX_EXAM_SEARCH:
        raise InvalidInput("q", "That is too many decks or tags for one exam. Choose fewer.")
    return StudyPlan(
        owner=user,
        kind=StudyPlan.Kind.EXAM,
        name=name,
        first_day=today,
        last_day=day,
        deck=deck,
        search=q.strip(),
        card_ids=find_card_ids(user, q, now_ms(), ["pk"]) if q.strip() else [],
        recall=recall,
    )


def propose_exam(
    user: User, today: Day, plan: StudyPlan, others: list[StudyPlan], groups: list[CardGroup]
) -> Proposal:
    """Give one extra review to each card whose recall would be below the target on the exam day.

    The review goes on the least busy day that is late enough for recall to stay on target. Cards that are due
    before the exam anyway are handled by `PlanAdjustment` when they are answered.
    """
    settings, day, recall = LearnerSettings(user), plan.last_day, plan.recall or 0
    days, on_the_day = concatenated(group.due_days for group in groups), recall_on(groups, day)
    exam = exam_of(plan, settings)
    examined = concatenated(exam.mask(group.ids, group.deck_ids) for group in groups).astype(bool)
    new = active_cards().filter(exam.condition(), phase=Phase.NEW).count()
    facts: dict[str, Any] = {"cards": int(examined.sum()) + new}
    # This stays the expectation if no day is left to study, for example because of a new holiday.
    plan.expected_recall = float(on_the_day[examined].sum()) / facts["cards"] if facts["cards"] else None
    if not len(available_days := study_days(range(today, day), others)):
        raise InvalidInput("day", "Every day until then is a holiday.")

    overdue = np.flatnonzero(examined & (days < today))
    overdue = overdue[np.argsort(on_the_day[overdue], kind="stable")]
    per_day = max(_FEW_OVERDUE, ceil(len(overdue) / ceil(len(available_days) * _SHARE_FOR_OVERDUE)))
    days[overdue[per_day:]] = available_days[np.arange(per_day, len(overdue)) // per_day]
    falling_short = np.flatnonzero(examined & (days >= day) & (on_the_day < recall))
    _bring_forward(today, plan, groups, falling_short, days, available_days)

    plan.new_per_day = new_per_day_for_exam(new, plan, others, today)
    if facts["cards"]:
        simulation = ExamSimulation(settings, today, exam, others, groups)
        facts["with_plan"] = simulation.with_plan(days)
        plan.expected_recall = facts["with_plan"].recall
        if plan.pk is None:
            facts["without_plan"] = simulation.without_plan(concatenated(each.due_days for each in groups))
    elif plan.pk is None and plan.search:
        raise InvalidInput("q", "No card to study matches. Suspended cards and reading decks do not count.")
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

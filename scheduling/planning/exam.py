"""Reaching a chosen recall on one day, for each card of a deck."""

from math import ceil

import numpy as np

from core.days import Day
from core.decks import with_subdecks
from core.errors import InvalidInput
from core.models import Deck, User
from scheduling.models import StudyPlan
from scheduling.moving import Plan
from scheduling.planning.proposals import (
    Proposal,
    active_cards,
    check_day,
    check_no_clash,
    recall_on,
    study_days,
)
from scheduling.planning.steering import plans_in_force, shortest_lasting_wait
from scheduling.population import groups_of, joined
from scheduling.retention.policy import check_retention

_SHARE_FOR_NEW = 0.75  # Of the days left. A card that is met on the eve has had no review.


def propose_exam(user: User, today: Day, *, deck: Deck, day: Day, recall: float) -> Proposal:
    """A card that would fall short gets one more review, on the quietest day from which that lasts.

    Cards that come up before the exam anyway are steered when they are answered.
    """
    check_day("day", day, today + 1, today, "Choose a day after today.")
    check_retention("recall", recall)
    if deck.is_reading:
        raise InvalidInput("deck", "A reading deck has no reviews to plan.")
    plan = StudyPlan(kind=StudyPlan.Kind.EXAM, first_day=today, last_day=day, deck=deck, recall=recall)
    check_no_clash(plan, in_force := plans_in_force(user, today))
    if not len(free := study_days(range(today, day), in_force)):
        raise InvalidInput("day", "Every day until then is a holiday.")

    groups, decks = (
        groups_of(user, active_cards()),
        list(with_subdecks(deck).filter(mode=deck.mode).values_list("pk", flat=True)),
    )
    days, on_the_day = joined(group.due_days for group in groups), recall_on(groups, day)
    examined = np.isin(joined(group.deck_ids for group in groups), decks)
    short = np.flatnonzero(examined & (days >= day) & (on_the_day < recall))
    earliest = joined(
        group.trace.day + shortest_lasting_wait(group.scheduler, group.trace, plan) for group in groups
    )
    first_places = np.minimum(np.searchsorted(free, earliest), len(free) - 1)
    load = np.bincount(np.maximum(days[days < day] - today, 0), minlength=day - today)[free - today]
    for card in short[np.argsort(-first_places[short], kind="stable")]:  # Those with least choice first.
        place = len(free) - 1 - int(load[first_places[card] :][::-1].argmin())
        days[card] = free[place]
        load[place] += 1

    new = active_cards().filter(deck__in=decks, stability=None).count()
    plan.new_per_day = ceil(new / ceil(len(free) * _SHARE_FOR_NEW))
    facts = {
        "cards": (cards := int(examined.sum()) + new),
        "new": new,
        "new_per_day": plan.new_per_day,
        "recall_unstudied": float(on_the_day[examined].sum() / cards) if cards else None,
    }
    return Proposal(plan, Plan.of(today, groups, days), facts)

"""Adjusts a deck's daily limits for the active study plans."""

from collections.abc import Sequence

from core.basics.days import Day
from core.models import Deck
from scheduling.intervals.plan_adjustment import holidays_in
from scheduling.models import StudyPlan

_NO_LIMIT = 9999


def limits_under(plans: Sequence[StudyPlan], deck: Deck, today: Day) -> tuple[int, int]:
    """Return the deck's limits for new cards and for reviews today, given the active plans.

    Holiday and backlog plans pause new cards.
    """
    usual_new, reviews = deck.usual_limits
    pauses = [plan for plan in plans if plan.kind != StudyPlan.Kind.EXAM and plan.first_day <= today]
    new = 0 if pauses else usual_new
    if any(today in days for days in holidays_in(plans)):
        return new, reviews
    # A backlog plan has already spread the reviews over the days, and a limit would let them pile up again.
    if pauses:
        reviews = max(reviews, _NO_LIMIT)
    for plan in plans:
        if plan.deck and plan.deck.contains(deck):
            new, reviews = max(new, plan.new_per_day), max(reviews, _NO_LIMIT)
        # A parent of the exam deck adds the exam's new cards to its limit, so that its other subdecks do not
        # use up their share.
        elif plan.deck and deck.contains(plan.deck):
            new, reviews = new + plan.new_per_day, max(reviews, _NO_LIMIT)
    return new, reviews

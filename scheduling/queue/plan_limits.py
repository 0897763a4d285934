"""Adjusts a deck's daily limits for holiday and backlog plans."""

from collections.abc import Sequence

from core.basics.days import Day
from core.models import Deck
from scheduling.intervals.plan_adjustment import holidays_in
from scheduling.models import StudyPlan

_NO_LIMIT = 9999


def limits_under(plans: Sequence[StudyPlan], deck: Deck, today: Day) -> tuple[int, int]:
    """Return the deck's limits for new cards and for reviews today. Both kinds of plan pause new cards."""
    new, reviews = deck.usual_limits
    if any(today in days for days in holidays_in(plans)):
        return 0, reviews
    # A backlog plan has already spread the reviews over the days, and a limit would let them pile up again.
    if any(plan.kind == StudyPlan.Kind.BACKLOG for plan in plans):
        return 0, max(reviews, _NO_LIMIT)
    return new, reviews

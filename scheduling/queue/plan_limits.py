"""How plans change a deck's daily limits."""

from collections.abc import Sequence

from core.domain.days import Day
from core.models import Deck
from scheduling.intervals.plan_adjustment import holidays_in
from scheduling.models import StudyPlan

_NO_LIMIT = 9999


def limits_under(plans: Sequence[StudyPlan], deck: Deck, today: Day) -> tuple[int, int]:
    """For new cards, and for reviews. What the learner has asked for today stands."""
    usual_new, reviews = deck.limits_on(today)
    pauses = [plan for plan in plans if plan.kind != StudyPlan.Kind.EXAM and plan.first_day <= today]
    new = 0 if pauses and deck.override_day != today else usual_new
    if any(today in days for days in holidays_in(plans)):
        return new, reviews
    if pauses:  # Catching up: the plan has shared out the reviews, and a limit would let them pile up again.
        reviews = max(reviews, _NO_LIMIT)
    for plan in plans:
        if plan.deck and plan.deck.holds(deck):
            new, reviews = max(new, plan.new_per_day), max(reviews, _NO_LIMIT)
        elif plan.deck and deck.holds(plan.deck):  # Its other subdecks must not take the room.
            new, reviews = new + plan.new_per_day, max(reviews, _NO_LIMIT)
    return new, reviews

from typing import Any

from django import template

from core.basics.days import now_ms
from core.models import Deck, User
from scheduling.queue.raising_limits import decks_with_raised_limits

register = template.Library()


@register.inclusion_tag("parts/raised_limits.html")
def raised_limits(learner: User, deck: Deck) -> dict[str, Any]:
    today = learner.calendar.day_of(now_ms())
    return {"deck": deck, "raised": decks_with_raised_limits(learner, deck, today)}

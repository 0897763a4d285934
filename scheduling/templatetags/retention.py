from typing import Any

from django import template

from core.basics.days import now_ms
from core.models import User
from scheduling.models import StudyPlan
from scheduling.retention.policy import retentions_in_force

register = template.Library()


@register.inclusion_tag("parts/in_force.html")
def in_force(learner: User, *, names_decks: bool = True) -> dict[str, Any]:
    return {"found": retentions_in_force(learner).items(), "names_decks": names_decks}


@register.inclusion_tag("parts/plans_in_force.html")
def plan_notices(learner: User) -> dict[str, Any]:
    return {"plans": StudyPlan.objects.in_force(learner, learner.calendar.day_of(now_ms()))}

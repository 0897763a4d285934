from typing import Any

from django import template

from core.models import User
from scheduling.retention.policy import retentions_in_force

register = template.Library()


@register.inclusion_tag("parts/in_force.html")
def in_force(learner: User, *, names_decks: bool = True) -> dict[str, Any]:
    return {"found": retentions_in_force(learner).items(), "names_decks": names_decks}

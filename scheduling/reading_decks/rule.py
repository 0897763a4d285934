"""Reads and changes the site's settings for reading cards: the initial stability and the downscale."""

from django.db import transaction

from core.basics.errors import InvalidInput
from scheduling.memory.models.implicit import MAX_STABILITY, Rule
from scheduling.models import SiteReading

BOUNDS = {
    "initial_stability": (0.1, MAX_STABILITY),
    "factor": (0.5, 1.0),
    "floor": (0.1, MAX_STABILITY),
    "cycle_days": (1.0, 365.0),
}


def site_rule() -> Rule:
    return Rule(*SiteReading.objects.values_list(*Rule._fields).first() or ())


@transaction.atomic
def change_site_rule(**changes: float) -> Rule:
    """Validate and save the settings. They apply only to future first accesses and future cycles."""
    rule = site_rule()._replace(**changes)
    for name, (lowest, highest) in BOUNDS.items():
        if not lowest <= getattr(rule, name) <= highest:
            raise InvalidInput(name, f"Give a number from {lowest:g} to {highest:g}.")
    if rule.floor > rule.initial_stability:
        raise InvalidInput("floor", "This must not be more than the days that a memory lasts at first.")
    SiteReading.objects.update_or_create(pk=1, defaults=rule._asdict())
    return rule

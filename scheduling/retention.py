"""Which desired retention is in force, and changing the site's."""

from typing import Any, NamedTuple

from django.db import transaction

from core.errors import InvalidInput
from core.models import Deck
from scheduling.models import HIGHEST_RETENTION, LOWEST_RETENTION, SiteRetention


class InForce(NamedTuple):
    value: float
    source: str


def site_retention() -> SiteRetention:
    return SiteRetention.objects.filter(pk=1).first() or SiteRetention(pk=1)


def retention_in_force(deck: Deck, site: SiteRetention) -> InForce:
    if site.locked:
        return InForce(site.default, "locked by an admin")
    for value, source in (
        (deck.desired_retention, "the deck"),
        (deck.preset.desired_retention, "its preset"),
    ):
        if value is not None:
            bounded = min(max(value, site.minimum), site.maximum)
            return InForce(bounded, f"set by {source}" if bounded == value else "held to the site’s bounds")
    return InForce(site.default, "the site’s default")


def check_retention(field: str, value: float) -> None:
    if not LOWEST_RETENTION <= value <= HIGHEST_RETENTION:
        raise InvalidInput(field, "A retention lies between 0.70 and 0.99, that is 70% and 99%.")


@transaction.atomic
def change_site_retention(**changes: Any) -> SiteRetention:
    """Applies to future answers. No due date moves."""
    site, _ = SiteRetention.objects.select_for_update().get_or_create(pk=1)
    for name, value in changes.items():
        setattr(site, name, value)
    for name in ("default", "minimum", "maximum"):
        check_retention(name, getattr(site, name))
    if site.minimum > site.maximum:
        raise InvalidInput(
            "minimum" if "minimum" in changes else "maximum", "The minimum is above the maximum."
        )
    if not site.minimum <= site.default <= site.maximum:
        bound = "minimum" if site.default < site.minimum else "maximum"
        blamed = "default" if "default" in changes else bound
        raise InvalidInput(blamed, "The default must lie between the minimum and the maximum.")
    site.save()
    return site

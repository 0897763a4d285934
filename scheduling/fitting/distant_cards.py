"""Offers once to bring back the cards to which release 0.1.0 gave far too long an interval."""

from core.basics.days import now_ms
from core.models import User
from core.writes.writer import writing
from scheduling.plans.planning import Rescheduling, preview_rescheduling

# The cards that would be overdue at once are spread over two weeks.
BRINGING_BACK = Rescheduling(spread_days=14, only_earlier=True)


def count_distant_cards(user: User) -> None:
    """Count the cards that the offer names, once the upgrade's fit has given them their new intervals."""
    if user.distant_cards is None:
        _set_count(user, preview_rescheduling(user, now_ms(), BRINGING_BACK)["earlier"])


def end_offer(user: User) -> None:
    if user.distant_cards:
        _set_count(user, 0)


def _set_count(user: User, count: int) -> None:
    with writing(user) as writer:
        writer.assign(writer.user, distant_cards=count)

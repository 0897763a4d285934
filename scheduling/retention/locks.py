"""Says what a locked retention forbids to group managers and to learners."""

from core.basics.errors import Conflict
from core.models import Change, Review, User
from core.vocabulary import ReviewKind
from scheduling.models import RetentionChange
from scheduling.retention.policy import Setting, policy_of, site_setting


def is_locked_against(actor: User, setting: Setting | None) -> bool:
    return not actor.is_admin and setting is not None and setting.is_locked_by_admin


def check_may_replace(actor: User, before: Setting | None, after: Setting | None) -> None:
    """Raise `Conflict` if an admin's lock forbids the actor to replace one setting with the other."""
    if is_locked_against(actor, before):
        raise Conflict("An admin has locked this target, so only an admin can change it.")
    if after and after.locked and is_locked_against(actor, site_setting()):
        raise Conflict("An admin has locked the site’s target, so only an admin can lock another one.")


def check_may_undo_change(user: User, change: Change) -> None:
    """Raise `Conflict` if the change is an admin's or manager's rescheduling, and the retention is locked."""
    is_imposed = RetentionChange.objects.filter(moves=change, reverted_ms=None)
    if change.is_kept and is_imposed.exists() and policy_of(user).is_locked:
        raise Conflict("Your target is locked, so you cannot move these due dates back.")


def check_may_undo_review(user: User, review: Review) -> None:
    """Raise `Conflict` for one card's part of a rescheduling, if the retention is locked."""
    if review.kind == ReviewKind.RESCHEDULE and policy_of(user).is_locked:
        raise Conflict("Your target is locked, so you cannot move this card’s due date back.")

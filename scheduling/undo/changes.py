"""Undoes a recorded change."""

from contextlib import nullcontext

from core.domain.errors import Conflict
from core.models import Change, Review, User
from core.vocabulary import ReviewKind
from scheduling.plans.applying import plans_set_aside
from scheduling.undo.rows import restore_change


def undo_change(user: User, change_id: int) -> Change:
    """Safe to call again, also after it was cut off. A plan ends even if all its cards have moved on."""
    change = Change.objects.owned_by(user).get(pk=change_id)
    if change.undone:
        return change
    with plans_set_aside(user) if change.is_kept or _is_rescheduling(change) else nullcontext():
        is_in_vain = not restore_change(user, change) and not change.is_kept and change.parts.exists()
        if is_in_vain and not Change.objects.get(pk=change.pk).undone:
            raise Conflict("This cannot be undone, since all that it touched has changed again.")
        change.undone = True
        change.save(update_fields=["undone"])
    return change


def _is_rescheduling(change: Change) -> bool:
    part = change.parts.filter(model=Review._meta.label_lower).first()
    return bool(part and Review.objects.filter(pk=part.rows[0][0], kind=ReviewKind.RESCHEDULE).exists())

"""Undoes a recorded change: a bulk action, an edit, a deletion, a rescheduling or a plan."""

from collections.abc import Callable
from contextlib import nullcontext

from core.basics.errors import Conflict
from core.models import Card, Change, ChangePart, Review, User
from core.undo import note_type_changes, removed_media
from core.undo.left_rows import describe_left_rows
from core.undo.restoring import PartResult, finish_undo, moves_cards, restore_rows, undo_parts
from core.vocabulary import ReviewKind
from core.writes.writer import Writer, writing
from scheduling.actions.manual_reviews import undo_manual_reviews
from scheduling.card_state.replaying import replay_cards
from scheduling.intervals.step_changes import PLACE_COLUMNS, keeping_places_in_steps, restore_places_in_steps
from scheduling.plans.applying import plans_reapplied_after
from scheduling.retention.locks import check_may_undo_change


def undo_change(user: User, change_id: int, *, on_step: Callable[[], None] = lambda: None) -> Change:
    """Undo the change and return it. Calling this again is safe, even after an interruption."""
    change = Change.objects.owned_by(user).without_imports().get(pk=change_id)
    if change.undone:
        return change
    check_may_undo_change(user, change)
    with plans_reapplied_after(user) if change.is_kept or _is_rescheduling(change) else nullcontext():
        undo_parts(user, change, _undo_part, on_step)
        with writing(user) as writer:
            undo_parts(user, change, _undo_part)  # A job may have added parts meanwhile.
            # A plan or an admin's change must end even if none of its cards could be moved back.
            if change.is_kept or not change.parts.exists() or change.parts.filter(restored__gt=0).exists():
                finish_undo(change)
                writer.raise_revision()
                return change
            why = describe_left_rows(change)
            change.parts.update(restored=None)  # The learner may undo the later changes, and try again.
        raise Conflict(f"Nothing was undone. {why}")


def _undo_part(writer: Writer, part: ChangePart) -> PartResult:
    if part.model == Review._meta.label_lower:
        return undo_manual_reviews(writer, part)
    if part.model == removed_media.MODEL:
        return removed_media.restore_files(writer, part)
    if part.columns == note_type_changes.COLUMNS:
        result = note_type_changes.restore_note_types(writer, part)
        # The weights may have changed while some of these cards were only history.
        replay_cards(
            writer, list(Card.objects.live().filter(note__in=result.restored).values_list("pk", flat=True))
        )
        return result
    if part.columns == PLACE_COLUMNS:
        return PartResult([], [])  # These are restored below, for the cards that really move back.
    if not moves_cards(part):
        return restore_rows(writer, part)
    # The card's deck may use other steps and other weights.
    with keeping_places_in_steps(writer, Card.objects.filter(pk__in=[row[0] for row in part.rows])):
        result = restore_rows(writer, part)
    restore_places_in_steps(writer, part.change, result.restored)
    replay_cards(writer, result.restored)
    return result


def _is_rescheduling(change: Change) -> bool:
    part = change.parts.filter(model=Review._meta.label_lower).first()
    return bool(part and Review.objects.filter(pk=part.rows[0][0], kind=ReviewKind.RESCHEDULE).exists())

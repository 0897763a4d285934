"""Restores the values that a change overwrote. Rows that have changed again since are skipped and counted."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from django.apps import apps
from django.db import models
from django.db.models import Sum

from core.collection_rules.decks import ensure_deck
from core.models import Card, Change, ChangePart, Deck, Note, User
from core.undo.recording import values_of
from core.writes.chunks import Chunks
from core.writes.writer import Writer


class PartResult(NamedTuple):
    """The ids of a part's rows that were restored, and of those that were left unchanged."""

    restored: list[int]
    left: list[int]


def undo_parts(
    user: User,
    change: Change,
    undo_part: Callable[[Writer, ChangePart], PartResult],
    on_step: Callable[[], None] = lambda: None,
) -> None:
    """Call `undo_part` for each part that is not undone yet, newest first, and store its counts."""
    chunks, waiting = Chunks(user), change.parts.filter(restored=None)
    for part_id in list(waiting.order_by("-pk").values_list("pk", flat=True)):
        on_step()
        with chunks.writing() as writer:
            if part := waiting.filter(pk=part_id).first():  # Another request may have undone it meanwhile.
                part.restored, part.left = map(len, undo_part(writer, part))
                part.save(update_fields=["restored", "left"])


def finish_undo(change: Change) -> None:
    """Mark the change as undone, store how many rows could not be restored, and delete the change's parts."""
    left = change.parts.aggregate(left=Sum("left", default=0))["left"]
    Change.objects.filter(pk=change.pk, undone=False).update(undone=True, left=left)
    change.parts.all().delete()
    change.refresh_from_db()


def not_restored_message(left: int) -> str:
    """Return a message that says how many rows an undo could not restore. It is empty if there were none."""
    if left == 1:
        return "1 item had changed again since, and was left as it is."
    return f"{left:,} items had changed again since, and were left as they are." if left else ""


def restore_rows(writer: Writer, part: ChangePart) -> PartResult:
    """Restore the earlier values of the part's rows.

    A row is skipped unless it still has the values that the change wrote.
    """
    model = apps.get_model(part.model)
    found = model.objects.owned_by_without_index(writer.user.pk).in_bulk([pk for pk, _, _ in part.rows])
    blocked = _rows_with_missing_references(model, part)
    if model is Deck and "deleted_ms" in part.columns:
        # A deleted deck stays deleted if a new deck has its name. The new deck will get its cards.
        names = set(Deck.objects.owned_by(writer.user).live().values_list("folded_name", flat=True))
        blocked |= {pk for pk, deck in found.items() if deck.folded_name in names}

    restored, left = [], []
    for pk, before, after in part.rows:
        if pk in found and pk not in blocked and values_of(found[pk], part.columns) == after:
            for column, value in zip(part.columns, before, strict=True):
                setattr(found[pk], column, value)
            restored.append(pk)
        else:
            left.append(pk)
    writer.save_many(
        [found[pk] for pk in restored], part.columns, keep_version=part.change.keeps_card_versions
    )

    if model is Deck and "deleted_ms" in part.columns:
        for pk in restored:
            ensure_deck(writer, found[pk].name)  # The deck's parents may have been deleted since.
    elif moves_cards(part):
        _restore_decks_and_notes(writer, restored)
    return PartResult(restored, left)


def moves_cards(part: ChangePart) -> bool:
    """Return whether the part moved cards to another deck, or deleted them, or brought them back."""
    return part.model == Card._meta.label_lower and not {"deck_id", "deleted_ms"}.isdisjoint(part.columns)


def _rows_with_missing_references(model: type[models.Model], part: ChangePart) -> set[int]:
    """Return the rows whose earlier deck, preset, note or note type is no longer in the database."""
    blocked = set()
    for field in model._meta.concrete_fields:
        if isinstance(field, models.ForeignKey) and field.attname in part.columns:
            index = part.columns.index(field.attname)
            earlier = {pk: before[index] for pk, before, _ in part.rows if before[index] is not None}
            targets: Any = field.related_model
            existing = set(targets.objects.filter(pk__in=set(earlier.values())).values_list("pk", flat=True))
            blocked |= {pk for pk, target in earlier.items() if target not in existing}
    return blocked


def _restore_decks_and_notes(writer: Writer, card_ids: Sequence[int]) -> None:
    """Make sure that each restored card has a deck and a note that are not deleted."""
    cards = Card.objects.live().filter(pk__in=card_ids)
    for deck in Deck.objects.filter(pk__in=cards.values("deck"), deleted_ms__isnull=False):
        writer.update(cards.filter(deck=deck), deck=ensure_deck(writer, deck.name, preset=deck.preset))
    writer.update(Note.objects.filter(pk__in=cards.values("note"), deleted_ms__isnull=False), deleted_ms=None)

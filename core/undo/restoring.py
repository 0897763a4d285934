"""Restores the values that a change overwrote. Rows that have changed again since are skipped and counted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from django.apps import apps
from django.db import models
from django.db.models import Sum, prefetch_related_objects

from core.collection_rules.decks import ensure_deck
from core.collection_rules.notes import CONTENT_FIELDS, TAG_FIELDS, set_content, set_tags
from core.models import Card, Change, ChangePart, Deck, Note, NoteType, User
from core.undo.earlier_values import Values, values_to_restore
from core.undo.left_rows import Reason, describe_left_rows
from core.writes.chunks import Chunks
from core.writes.writer import Writer


class PartResult(NamedTuple):
    """The ids of a part's rows that were restored, and of those that were left unchanged."""

    restored: list[int]
    left: list[int]
    reasons: Mapping[int, Reason] = {}  # A row that was left and is not listed here has changed again.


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
                restored, left, reasons = undo_part(writer, part)
                part.restored, part.left = len(restored), len(left)
                part.left_reasons = Counter(reasons.get(pk, Reason.CHANGED) for pk in left)
                part.save(update_fields=["restored", "left", "left_reasons"])


def finish_undo(change: Change) -> None:
    """Mark the change as undone, store in `left` and `left_message` what stayed, and delete its parts."""
    left = change.parts.aggregate(left=Sum("left", default=0))["left"]
    Change.objects.filter(pk=change.pk, undone=False).update(
        undone=True, left=left, left_message=describe_left_rows(change)
    )
    change.parts.all().delete()
    change.refresh_from_db()


def restore_rows(writer: Writer, part: ChangePart) -> PartResult:
    """Restore the earlier values of the part's rows, except where that would overwrite a later change."""
    restorable, reasons = _plan(writer.user, part)
    for row, values in restorable.items():
        for column, value in values.items():
            setattr(row, column, value)
    rows, restored = list(restorable), [row.pk for row in restorable]
    derived = _derive_note_columns(rows, part) if part.model == Note._meta.label_lower else ()
    writer.save_many(rows, sorted({*part.columns, *derived}), keep_version=part.change.keeps_card_versions)

    if _deletes_decks(part):
        for deck in rows:
            ensure_deck(writer, deck.name)  # The deck's parents may have been deleted since.
    elif moves_cards(part):
        restore_decks_and_notes(writer, restored)
    elif part.model == Note._meta.label_lower and "deleted_ms" in part.columns:
        _delete_cards_of(writer, [note for note in rows if note.deleted_ms is not None])
    return PartResult(restored, list(reasons), reasons)


def _plan(user: User, part: ChangePart) -> tuple[dict[Any, Values], dict[int, Reason]]:
    """Return the rows that can be restored with their values, and the reason for each id that cannot."""
    model = apps.get_model(part.model)
    rows = model.objects.owned_by_without_index(user.pk)
    if model is Note:
        rows = rows.only(*part.columns, *(("fields", "tags", "note_type") if _has_content(part) else ()))
    elif model is Card and part.change.made_by_import_id is None:
        rows = rows.filter(note__isnull=False)  # The others are only kept as history.
    found = rows.in_bulk([pk for pk, _, _ in part.rows])

    blocked = dict.fromkeys(_rows_with_missing_references(model, part), Reason.PLACE_GONE)
    if _deletes_decks(part):
        # A deleted deck stays deleted if a new deck has its name. The new deck will get its cards.
        names = set(Deck.objects.owned_by(user).live().values_list("folded_name", flat=True))
        blocked |= {pk: Reason.NAME_TAKEN for pk, deck in found.items() if deck.folded_name in names}
    elif moves_cards(part):
        edited = _notes_whose_edit_stays(user, part, {card.note_id for card in found.values()})
        blocked |= {pk: Reason.NOTE_EDITED for pk, card in found.items() if card.note_id in edited}

    types = (
        NoteType.objects.owned_by(user).values_list("pk", "fields") if "note_type_id" in part.columns else ()
    )
    field_counts = {pk: len(fields) for pk, fields in types}

    restorable, reasons = {}, {}
    for pk, *sides in part.rows:
        before, after = (dict(zip(part.columns, side, strict=True)) for side in sides)
        if pk not in found or pk in blocked:
            reasons[pk] = blocked[pk] if pk in found else Reason.GONE
        elif (values := values_to_restore(found[pk], before, after)) is None:
            reasons[pk] = Reason.CHANGED
        elif types and field_counts[values["note_type_id"]] != len(values.get("fields", found[pk].fields)):
            reasons[pk] = Reason.CHANGED  # One of the two note types has gained or lost a field since.
        else:
            restorable[found[pk]] = values
    return restorable, reasons


def _notes_whose_edit_stays(user: User, part: ChangePart, note_ids: set[int]) -> set[int]:
    """Return those of the notes whose edit showed or hid the part's cards, and cannot be undone."""
    stay = set[int]()
    if part.change.made_by_import_id is not None or part.change.is_deletion:
        return stay
    edits = part.change.parts.filter(model=Note._meta.label_lower, restored=None, pk__lt=part.pk)
    for pk in edits.order_by("-pk").values_list("pk", flat=True):
        if not note_ids:
            break
        edit = edits.get(pk=pk)
        edit.rows = [row for row in edit.rows if row[0] in note_ids]
        stay.update(_plan(user, edit)[1] if _has_content(edit) else ())
        note_ids = note_ids - {row[0] for row in edit.rows}
    return stay


def _delete_cards_of(writer: Writer, deleted_notes: list[Note]) -> None:
    by_time = defaultdict(list)
    for note in deleted_notes:
        by_time[note.deleted_ms].append(note.pk)
    for deleted_ms, note_ids in by_time.items():
        writer.update(Card.objects.live().filter(note__in=note_ids), deleted_ms=deleted_ms)


def _derive_note_columns(notes: list[Note], part: ChangePart) -> Sequence[str]:
    """Compute the columns for search and sorting from the restored values, and return their names."""
    if _has_content(part):
        prefetch_related_objects(notes, "note_type")
        for note in notes:
            set_content(note, note.fields, [note.tags])
        return CONTENT_FIELDS
    if "tags" in part.columns:
        for note in notes:
            set_tags(note, [note.tags])
        return TAG_FIELDS
    return ()


def _has_content(part: ChangePart) -> bool:
    return not {"fields", "note_type_id"}.isdisjoint(part.columns)


def _deletes_decks(part: ChangePart) -> bool:
    return part.model == Deck._meta.label_lower and "deleted_ms" in part.columns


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


def restore_decks_and_notes(writer: Writer, card_ids: Sequence[int]) -> None:
    """Make sure that each restored card has a deck and a note that are not deleted."""
    cards = Card.objects.live().filter(pk__in=card_ids)
    for deck in Deck.objects.filter(pk__in=cards.values("deck"), deleted_ms__isnull=False):
        writer.update(cards.filter(deck=deck), deck=ensure_deck(writer, deck.name, preset=deck.preset))
    writer.update(Note.objects.filter(pk__in=cards.values("note"), deleted_ms__isnull=False), deleted_ms=None)

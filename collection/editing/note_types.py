"""Creates, changes and deletes note types."""

from copy import deepcopy
from dataclasses import asdict

from collection.editing.designs import (
    NoteTypeChanges,
    PreviousPositions,
    apply_changes,
    may_change_cards,
    moves_fields,
)
from core.basics.errors import Conflict
from core.jobs.queueing import start_job
from core.models import Job, NoteType, User
from core.models.base import new_source_id
from core.text.names import unused_name
from core.text.plain import counted
from core.writes.writer import Writer, writing

CHANGED_ELSEWHERE = "Another tab or device has changed this note type since you opened it."
_BEING_CHANGED = (
    "An earlier change of this note type is still being applied to its notes. Try again when it has finished."
)
_DESIGN_FIELDS = ("name", "fields", "templates", "css", "sort_field", "modified_ms")


def create_note_type(user: User, like: NoteType, design: NoteTypeChanges, *, now_ms: int) -> NoteType:
    note_type = unsaved_copy(like)
    note_type.source_id, note_type.modified_ms, note_type.last_imported = new_source_id(), now_ms, None
    apply_changes(note_type, design)
    with writing(user) as writer:
        note_type.name = _unused_name(note_type)
        return writer.create(note_type)


def change_note_type(
    user: User, pk: int, design: NoteTypeChanges, *, version: int | None, now_ms: int
) -> NoteType | Job:
    """Change the note type and return it. If notes or cards must change too, return a job instead."""
    with writing(user) as writer:
        note_type = NoteType.objects.owned_by(user).get(pk=pk)
        if (job := _unfinished_job(note_type)) and job.arguments["design"] == asdict(design):
            return job  # The same request was sent again.
        if job or note_type.replaced_by_id:
            raise Conflict(_BEING_CHANGED)
        if version not in (None, note_type.modified_ms):
            raise Conflict(CHANGED_ELSEWHERE)
        affects_notes = _affects_notes(note_type, design)
        # An earlier design remains if its job failed. The new job then finishes that work first.
        if (affects_notes and note_type.notes.exists()) or earlier_design_of(note_type):
            return start_job(
                user, "change_note_type", note_type=pk, design=asdict(design), version=note_type.modified_ms
            )
        save_design(writer, note_type, design, now_ms)
        return note_type


def save_design(
    writer: Writer, note_type: NoteType, design: NoteTypeChanges, now_ms: int
) -> PreviousPositions:
    """Apply the changes to the note type's own row. Its notes are the caller's concern."""
    name = note_type.name
    positions = apply_changes(note_type, design)
    if note_type.name != name:
        note_type.name = _unused_name(note_type)
    note_type.modified_ms = max(now_ms, note_type.modified_ms + 1)
    writer.save(note_type, _DESIGN_FIELDS)
    return positions


def delete_note_type(user: User, pk: int) -> None:
    with writing(user) as writer:
        note_type = NoteType.objects.owned_by(user).get(pk=pk)
        if note_type.replaced_by_id or earlier_design_of(note_type) or _unfinished_job(note_type):
            raise Conflict(_BEING_CHANGED)
        if count := note_type.notes.count():
            raise Conflict(
                f"This note type has {counted(count, 'note')}, counting any recently deleted, "
                "so it cannot be deleted."
            )
        writer.delete(NoteType.objects.filter(pk=pk))


def unsaved_copy(note_type: NoteType) -> NoteType:
    copy = deepcopy(note_type)
    copy.pk, copy.imported_by, copy.replaced_by, copy.previous_positions = None, None, None, None
    return copy


def earlier_design_of(note_type: NoteType) -> NoteType | None:
    return NoteType.objects.filter(replaced_by=note_type.pk).first()


def _unfinished_job(note_type: NoteType) -> Job | None:
    jobs = Job.objects.owned_by(note_type.owner_id).unfinished()
    return jobs.filter(kind="change_note_type", arguments__note_type=note_type.pk).first()


def _unused_name(note_type: NoteType) -> str:
    others = NoteType.objects.owned_by(note_type.owner_id).filter(replaced_by=None).exclude(pk=note_type.pk)
    return unused_name(note_type.name, others.values_list("name", flat=True))


def _affects_notes(before: NoteType, design: NoteTypeChanges) -> bool:
    """Validate the changes, and return whether they move a note's fields or may change which cards it has."""
    positions = apply_changes(after := unsaved_copy(before), design)
    return moves_fields(before, after, positions) or may_change_cards(before, after, positions)

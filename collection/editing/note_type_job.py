"""The job that changes a note type whose notes or cards must change with it.

A note always matches the note type that it points to, so it can be studied, searched and edited throughout:

1. The notes move to a copy of the note type, which keeps the earlier design.
2. The note type, which now has no notes, gets its new design.
3. Each note is converted, together with its cards, as it moves back. Then the copy is deleted.
"""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast, Length

from collection.editing.cards_of_note import CardPlan
from collection.editing.converting_notes import convert_notes, count_notes_left_without_cards
from collection.editing.designs import NoteTypeChanges, PreviousPositions
from collection.editing.note_types import CHANGED_ELSEWHERE, earlier_design_of, save_design, unsaved_copy
from core.basics.days import now_ms
from core.basics.errors import Conflict, UserError
from core.collection_rules.notes import next_new_position
from core.jobs.running import JobRun
from core.models import Note, NoteType
from core.text.plain import counted
from core.writes.chunks import Chunks

_NOTES_PER_CHUNK = 400
_CHARACTERS_PER_CHUNK = 500_000
# Step 1 takes about this share of the time.
_SHARE_OF_MOVING = 0.2


def change_note_type_job(run: JobRun) -> dict[str, Any]:
    design, chunks = NoteTypeChanges(**run.arguments["design"]), Chunks(run.user)
    _move_notes_back(run, chunks)  # An earlier attempt, or a job that failed, may have stopped in step 3.
    if not run.job.checkpoint:
        _check(run, design)
        run.save_checkpoint({"checked": True})
    if "saved" not in run.job.checkpoint:
        _move_notes_away_and_save(run, chunks, design)
        _move_notes_back(run, chunks)
    if not run.job.checkpoint["saved"]:
        raise Conflict(CHANGED_ELSEWHERE)
    return {"note_type": run.arguments["note_type"]}


def _note_type(run: JobRun) -> NoteType:
    if note_type := NoteType.objects.owned_by(run.user).filter(pk=run.arguments["note_type"]).first():
        return note_type
    raise UserError("The note type no longer exists.")


def _check(run: JobRun, design: NoteTypeChanges) -> None:
    run.report(0, "Checking the notes")
    if (note_type := _note_type(run)).modified_ms != run.arguments["version"]:
        raise Conflict(CHANGED_ELSEWHERE)
    if count := count_notes_left_without_cards(
        note_type, design, lambda: run.report(0, "Checking the notes")
    ):
        raise UserError(f"That would leave {counted(count, 'note')} without a card.")


def _move_notes_away_and_save(run: JobRun, chunks: Chunks, design: NoteTypeChanges) -> None:
    with chunks.writing() as writer:
        note_type = _note_type(run)
        if not (earlier := earlier_design_of(note_type)):
            earlier = unsaved_copy(note_type)
            earlier.replaced_by = note_type
            writer.create(earlier)
    while "saved" not in run.job.checkpoint:
        for done, notes in _batches(chunks, note_type, earlier, _NOTES_PER_CHUNK):
            run.report(done * _SHARE_OF_MOVING, "Preparing the notes", must_finish=True)
            with chunks.writing() as writer:
                writer.update(notes, note_type=earlier)
        with chunks.writing() as writer:
            if (note_type := _note_type(run)).notes.exists():
                continue  # A note was added after the last batch.
            # An import may have changed the note type between two attempts. Its notes then go back unchanged.
            is_current = note_type.modified_ms == run.arguments["version"]
            positions = PreviousPositions.unchanged(note_type)
            if is_current:
                positions = save_design(writer, note_type, design, now_ms())
            writer.assign(earlier, previous_positions=asdict(positions))
            run.save_checkpoint({"saved": is_current})


def _move_notes_back(run: JobRun, chunks: Chunks) -> None:
    note_type = _note_type(run)
    while (earlier := earlier_design_of(note_type)) and earlier.previous_positions:
        position = next_new_position(run.user)  # This reads all cards, so it is done without the lock.
        usual = 1 + _NOTES_PER_CHUNK // (len(earlier.templates) + len(note_type.templates))
        for done, notes in _batches(chunks, earlier, note_type, usual):
            progress = _SHARE_OF_MOVING + done * (1 - _SHARE_OF_MOVING)
            run.report(progress, "Updating the notes", must_finish=True)
            with chunks.writing() as writer:
                convert_notes(CardPlan(writer, now_ms(), position), list(notes), earlier, _note_type(run))
        with chunks.writing() as writer:
            writer.delete(NoteType.objects.filter(pk=earlier.pk, notes=None))


def _batches(
    chunks: Chunks, source: NoteType, target: NoteType, usual: int
) -> Iterator[tuple[float, QuerySet[Note]]]:
    """Yield the share of notes that `target` has, and the next notes, which the caller must move there."""
    waiting = Note.objects.filter(note_type=source)
    moved = target.notes.count()
    total = moved + waiting.count()
    lengths = waiting.values_list("pk", Length(Cast("fields", TextField())))
    while candidates := list(lengths[: chunks.size(usual)]):
        ids, characters = [], 0
        for pk, length in candidates:
            ids.append(pk)
            if (characters := characters + length) >= _CHARACTERS_PER_CHUNK:
                break
        yield moved / max(total, moved + len(ids)), waiting.filter(pk__in=ids)
        moved += len(ids)

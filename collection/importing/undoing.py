"""Undoes an import. Answers given after the import are kept, on cards that have no note or deck."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from core.basics.batches import batches
from core.collection_rules.cards import keep_as_history, remove_cards
from core.media.store import delete_unused_blobs
from core.media.usage import MediaInUse
from core.models import (
    Card,
    Change,
    ChangePart,
    Deck,
    Import,
    MediaFile,
    Note,
    NoteType,
    ParameterSet,
    Preset,
    Review,
)
from core.undo.restoring import PartResult, finish_undo, restore_rows, undo_parts
from core.writes.chunks import Chunks
from core.writes.writer import Writer
from scheduling.card_state.replaying import replay_collection

_ROWS_PER_CHUNK = 500


def undo_import_rows(entry: Import, on_step: Callable[[float], None], *, replay: bool = False) -> int:
    """Restore what the import overwrote and delete what it added. This is safe to run again from the top.

    Return how many overwritten rows were left as they are, because they have changed again since.
    """
    user, chunks = entry.owner, Chunks(entry.owner)
    made = {"owner": user, "imported_by": entry}
    # The import has no change if its file was unreadable.
    change = Change.objects.filter(made_by_import=entry).first()

    def in_chunks(rows: QuerySet[Any], progress: float, action: Callable[[Writer, Any], None]) -> None:
        for ids in batches(list(rows.values_list("pk", flat=True)), _ROWS_PER_CHUNK):
            on_step(progress)
            with chunks.writing() as writer:
                action(writer, rows.filter(pk__in=ids))

    if not replay:  # Only cards that were here before can be left with an outdated memory state.
        joined = Review.objects.filter(**made).exclude(card__imported_by=entry)
        replay = bool(change and change.parts.exists()) or joined.exists()
    if change:
        undo_parts(user, change, _undo_part, lambda: on_step(0.1))
    in_chunks(Review.objects.filter(**made), 0.3, Writer.delete)
    in_chunks(Card.objects.filter(**made), 0.5, remove_cards)
    in_chunks(Note.objects.filter(**made), 0.7, _delete_notes)
    with chunks.writing() as writer:
        _delete_what_is_unused(writer, entry)
    digests = set(MediaFile.objects.filter(**made).values_list("digest", flat=True))
    if digests:
        in_use = MediaInUse(user)
        in_chunks(MediaFile.objects.filter(**made), 0.8, partial(_delete_unused_media, in_use))
    delete_unused_blobs(digests, except_import=entry)
    if replay:
        replay_collection(user, lambda _: on_step(0.9))
    with chunks.writing():
        if change:
            finish_undo(change)
        Import.objects.filter(pk=entry.pk).update(undone_at=timezone.now())
    return change.left if change else 0


def _undo_part(writer: Writer, part: ChangePart) -> PartResult:
    result = restore_rows(writer, part)
    if "note_id" not in part.columns:
        return result
    # The import gave a note to these cards, which were only history. They count as cards that it added,
    # so they become history again even if they have changed since.
    index = part.columns.index("note_id")
    added = {pk for pk, before, _ in part.rows if before[index] is None}.intersection(result.left)
    keep_as_history(writer, Card.objects.filter(pk__in=added))
    return result._replace(
        restored=[*result.restored, *added], left=[pk for pk in result.left if pk not in added]
    )


def _delete_notes(writer: Writer, notes: QuerySet[Note]) -> None:
    remove_cards(writer, Card.objects.filter(note__in=notes))  # The learner's edits may have added cards.
    writer.delete(notes)


def _delete_unused_media(in_use: MediaInUse, writer: Writer, files: QuerySet[MediaFile]) -> None:
    """Delete the files, except those that the learner has used in their own notes or note types."""
    in_use.refresh()
    unused = [pk for pk, name in files.values_list("pk", "name") if name not in in_use]
    writer.delete(files.filter(pk__in=unused))


def delete_empty_decks(writer: Writer, entry: Import) -> None:
    """Delete the decks that the import made, unless they or their subdecks are in use."""
    decks = Deck.objects.owned_by(entry.owner)
    in_use = decks.filter(Exists(Card.objects.filter(deck=OuterRef("pk"))) | ~Q(imported_by=entry))
    needed = {deck.folded_path[:depth] for deck in in_use for depth in range(1, len(deck.path) + 1)}
    unused = [deck.pk for deck in decks.filter(imported_by=entry) if deck.folded_path not in needed]
    writer.delete(decks.filter(pk__in=unused))


def _delete_what_is_unused(writer: Writer, entry: Import) -> None:
    """Delete the unused decks, note types, presets and weights that the import created.

    Some may still be in use, for example a deck to which the learner has added their own notes.
    """
    made = {"owner": entry.owner, "imported_by": entry}
    delete_empty_decks(writer, entry)
    writer.delete(NoteType.objects.filter(**made, notes=None))
    writer.delete(Preset.objects.filter(**made, decks=None))
    kept = Preset.objects.filter(imported_parameters=OuterRef("pk"))
    predicted = Review.objects.filter(owner=entry.owner, parameters=OuterRef("pk"))
    writer.delete(ParameterSet.objects.filter(~Exists(kept), ~Exists(predicted), **made))

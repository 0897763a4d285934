"""Stores the changes of a deck as its next version."""

from collections.abc import Collection, Sequence
from typing import Any

from classes.bases import base_key, stored_base
from classes.models import Share, SharedCard, SharedNote
from classes.publishing.changes import Changes
from core.basics.errors import Conflict
from core.collection_rules.merging import NoteContent
from core.models import Deck, NoteType
from core.writes.writer import Writer, writing

CHANGED_MEANWHILE = "The deck changed while it was being published. Nothing was published, so try again."


def save_changes(changes: Changes, learn_again: Collection[str], now_ms: int) -> None:
    """Store all changes in one transaction, so that no pupil gets a part of them.

    `learn_again` has the guids of the edited notes whose cards the pupils are to learn from the start.
    """
    share, teacher = changes.share, changes.share.live_teacher
    notes, cards = _note_rows(changes, learn_again)
    with writing(teacher) as writer:
        since = {"owner": teacher, "revision__gt": changes.revision}
        stored = Share.objects.filter(group=share.group, deck=share.deck).values_list("version", flat=True)
        if (
            NoteType.objects.filter(**since).exists()
            or Deck.objects.filter(**since).exists()
            or (stored.first() or 0) != share.version
        ):
            raise Conflict(CHANGED_MEANWHILE)
        if changes:
            share.version, share.published_ms = share.version + 1, now_ms
        share.read_revision, share.missing_files = changes.revision, changes.missing_files
        share.deck_tree = [list(deck) for deck in changes.decks]
        vars(share).pop("decks", None)
        share.save()
        _save_rows(writer, share, [each.after for each in changes.types], "origin")
        _save_rows(writer, share, changes.files, "name")
        _save_rows(writer, share, notes, "guid")
        ids = dict(SharedNote.objects.filter(share=share, version=share.version).values_list("guid", "pk"))
        for guid, card in cards:
            card.note_id = ids[guid]
        writer.insert_or_update([card for _, card in cards], ["note_id", "key"])


def _note_rows(
    changes: Changes, learn_again: Collection[str]
) -> tuple[list[SharedNote], list[tuple[str, SharedCard]]]:
    """Return the rows of the changed notes, and those of their cards with the guid of each card's note."""
    share, notes, cards = changes.share, [], []
    for change in changes.notes:
        (before, after), (note, texts, places) = change, change.latest
        note.is_removed = after is None
        note.last_imported = {
            base_key(share.live_teacher.pk): stored_base(note, NoteContent(texts, note.tags.split()))
        }
        if before and after:
            note.relearn_version = (
                share.version + 1 if note.guid in learn_again else before.note.relearn_version
            )
        notes.append(note)
        for key, (ord, deck_origin) in ((before.cards if before else {}) | places).items():
            is_removed = note.is_removed or key not in places
            cards.append(
                (note.guid, SharedCard(key=key, ord=ord, deck_origin=deck_origin, is_removed=is_removed))
            )
    return notes, cards


def _save_rows(writer: Writer, share: Share, rows: Sequence[Any], unique: str) -> None:
    for row in rows:
        row.share_id, row.version = share.pk, share.version
    writer.insert_or_update(rows, ["share_id", unique])

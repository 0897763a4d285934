"""Stores the changes of a deck as its next version."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import Model

from classes.models import Share, SharedCard, SharedFile, SharedNote, SharedNoteType, insert_or_update
from classes.publishing.changes import Changes
from core.basics.errors import Conflict
from core.models import Deck, NoteType
from core.writes.writer import writing

CHANGED_MEANWHILE = "The deck changed while it was being published. Nothing was published, so try again."


def save_changes(changes: Changes, learn_again: Collection[str], now_ms: int) -> None:
    """Store all changes in one transaction, so that no pupil gets a part of them.

    `learn_again` has the guids of the edited notes whose cards the pupils are to learn from the start.
    """
    share, teacher = changes.share, changes.share.live_teacher
    with writing(teacher):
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
        _save_rows(share, SharedNoteType, [each.after for each in changes.types], "origin")
        _save_rows(share, SharedFile, changes.files, "name")
        _save_notes(changes, learn_again)


def _save_notes(changes: Changes, learn_again: Collection[str]) -> None:
    version, notes, cards = changes.share.version, [], []
    for change in changes.notes:
        (before, after), state = change, change.latest
        note, places = state.note, (before.cards if before else {}) | state.cards
        note.pk, note.is_removed = None, after is None
        if before and after:
            note.relearn_version = version if note.guid in learn_again else before.note.relearn_version
        notes.append(note)
        cards += [(note, key, place, not (after and key in after.cards)) for key, place in places.items()]
    _save_rows(changes.share, SharedNote, notes, "guid")
    rows = [
        SharedCard(note_id=note.pk, key=key, ord=ord, deck_origin=deck_origin, is_removed=is_removed)
        for note, key, (ord, deck_origin), is_removed in cards
    ]
    insert_or_update(SharedCard, rows, ["note", "key"])


def _save_rows(share: Share, model: type[Model], rows: Sequence[Any], unique: str) -> None:
    for row in rows:
        row.share_id, row.version = share.pk, share.version
    insert_or_update(model, rows, ["share", unique])

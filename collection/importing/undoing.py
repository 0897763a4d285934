"""Takes an import back. Answers given since are never lost: their cards stay as history."""

from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.db import models
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from core.media.store import delete_unused_blobs
from core.models import (
    Card,
    Deck,
    HistoryEdition,
    Import,
    Job,
    MediaFile,
    Note,
    NoteType,
    ParameterSet,
    Preset,
    Review,
)
from core.writes.chunks import ChunkedWriter, batches, locked
from scheduling.card_state.replaying import replay_collection
from scheduling.models import Backtest

_ROWS_PER_CHUNK = 500


def take_back(entry: Import, on_step: Callable[[float], None], *, replay: bool = False) -> None:
    """Safe to run again from the top."""
    user, writer = entry.owner, ChunkedWriter(entry.owner)
    made = {"owner": user, "imported_by": entry}

    def in_chunks(rows: QuerySet[Any], progress: float, action: Callable[[Any], object]) -> None:
        for ids in batches(list(rows.values_list("pk", flat=True)), _ROWS_PER_CHUNK):
            on_step(progress)
            with writer.chunk():
                action(rows.filter(pk__in=ids))

    def delete(rows: QuerySet[Any]) -> None:
        rows.delete()

    def delete_history(rows: QuerySet[Any]) -> None:
        rows.delete()
        HistoryEdition.renew(user.pk)

    def delete_notes(rows: QuerySet[Any]) -> None:
        Card.objects.filter(note__in=rows).remove()  # Cards that the learner's own edits added.
        rows.delete()

    if not replay:  # Only cards that were here before can be left with a stale memory state.
        joined = Review.objects.filter(**made).exclude(card__imported_by=entry)
        replay = entry.changes.exists() or joined.exists()
    in_chunks(entry.changes.order_by("-pk"), 0.1, _reverse)
    in_chunks(Review.objects.filter(**made), 0.3, delete_history)
    in_chunks(Card.objects.filter(**made), 0.5, lambda cards: cards.remove())
    in_chunks(Note.objects.filter(**made), 0.7, delete_notes)

    digests = set(MediaFile.objects.filter(**made).values_list("digest", flat=True))
    in_chunks(MediaFile.objects.filter(**made), 0.8, delete)
    delete_unused_blobs(digests, besides=entry)
    with writer.chunk():
        _delete_what_is_unused(entry)
    if replay:
        replay_collection(user, lambda _: on_step(0.9))
    Import.objects.filter(pk=entry.pk).update(undone_at=timezone.now())


def forget_fits_since(entry: Import) -> None:
    """Weights and backtests made since the import rest on its history."""
    with locked(entry.owner) as user:
        if user.active_parameters and user.active_parameters.created_at >= entry.created_at:
            fitted = ParameterSet.objects.owned_by(user).filter(origin=ParameterSet.Origin.FITTED)
            user.active_parameters = fitted.filter(created_at__lt=entry.created_at).order_by("pk").last()
            user.save(update_fields=["active_parameters"])
        Backtest.objects.filter(learner=user).delete()
        Job.objects.owned_by(user).filter(
            kind="optimize", status=Job.Status.DONE, pk__gt=entry.job_id
        ).delete()


def _reverse(changes: QuerySet[Any]) -> None:
    for change in changes:
        row = apps.get_model(change.model).objects.filter(pk=change.row_id).first()
        # What the learner has changed since is theirs now.
        if row and all(getattr(row, name) == value for name, value in change.after.items()):
            type(row).objects.filter(pk=row.pk).update(**change.before)
        elif row and change.before.get("note_id", 0) is None:
            Card.objects.filter(pk=row.pk).update(note=None, deck=None)
        change.delete()


def delete_empty_decks(entry: Import) -> None:
    """Of those that the import made."""
    decks = Deck.objects.owned_by(entry.owner)
    in_use = decks.filter(Exists(Card.objects.filter(deck=OuterRef("pk"))) | ~models.Q(imported_by=entry))
    needed = {deck.folded_path[:depth] for deck in in_use for depth in range(1, len(deck.path) + 1)}
    decks.filter(
        pk__in=[deck.pk for deck in decks.filter(imported_by=entry) if deck.folded_path not in needed]
    ).delete()


def _delete_what_is_unused(entry: Import) -> None:
    """The learner may have put notes of their own into the import's decks and note types."""
    made = {"owner": entry.owner, "imported_by": entry}
    delete_empty_decks(entry)
    NoteType.objects.filter(**made, notes=None).delete()
    Preset.objects.filter(**made, decks=None).delete()
    kept = Preset.objects.filter(imported_parameters=OuterRef("pk"))
    predicted = Review.objects.filter(owner=entry.owner, parameters=OuterRef("pk"))
    ParameterSet.objects.filter(~Exists(kept), ~Exists(predicted), **made).delete()

"""Permanently removes the undo records and deleted content that are older than `KEPT_DAYS` days.

The reviews of deleted cards are kept.
"""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from core.basics.batches import batches
from core.basics.days import DAY_MS
from core.collection_rules.cards import remove_cards
from core.media.store import delete_unused_blobs
from core.models import Card, Change, ChangePart, Deck, DeletedHighlight, Note, RemovedMedia, User
from core.models.changes import KEPT_DAYS
from core.writes.chunks import Chunks
from scheduling.models import Practice

_ROWS_PER_CHUNK = 500


def purge(now_ms: int) -> None:
    cutoff_ms = now_ms - KEPT_DAYS * DAY_MS
    expired = Change.objects.filter(created_ms__lt=cutoff_ms, is_kept=False)
    _purge_media(expired)
    expired.filter(~Exists(RemovedMedia.objects.filter(change=OuterRef("pk")))).delete()
    Practice.objects.filter(started_ms__lt=cutoff_ms).delete()
    notes, decks = (model.objects.filter(deleted_ms__lt=cutoff_ms) for model in (Note, Deck))
    for user in User.objects.filter(Q(pk__in=notes.values("owner")) | Q(pk__in=decks.values("owner"))):
        chunks = Chunks(user)
        cards = Card.objects.owned_by(user).filter(
            Q(note__in=notes) | Q(deck__in=decks), deleted_ms__isnull=False
        )
        for ids in batches(list(cards.values_list("pk", flat=True)), _ROWS_PER_CHUNK):
            with chunks.writing() as writer:
                remove_cards(writer, cards.filter(pk__in=ids))
        for rows in (notes.filter(owner=user, cards=None), decks.filter(owner=user, cards=None)):
            for ids in batches(list(rows.values_list("pk", flat=True)), _ROWS_PER_CHUNK):
                with chunks.writing() as writer:
                    if rows.model is Note:
                        _remember_highlights(user, rows.filter(pk__in=ids))
                    writer.delete(rows.filter(pk__in=ids))


def _purge_media(expired: QuerySet[Change]) -> None:
    """Delete the files that these changes removed. While an import runs, that is left for the next purge."""
    removed = RemovedMedia.objects.filter(change__in=expired)
    if digests := set(removed.values_list("digest", flat=True)):
        ChangePart.objects.filter(change__in=expired).delete()  # From now on, no undo can restore a file.
        if delete_unused_blobs(digests, except_removed_by=expired):
            removed.delete()


def _remember_highlights(user: User, notes: QuerySet[Any]) -> None:
    guids = notes.filter(guid__startswith=DeletedHighlight.GUID_PREFIX).values_list("guid", flat=True)
    rows = [DeletedHighlight(owner=user, guid=guid) for guid in guids]
    DeletedHighlight.objects.bulk_create(rows, ignore_conflicts=True)

"""Permanently removes the undo records and deleted content that are older than `KEPT_DAYS` days.

The reviews of deleted cards are kept.
"""

from django.db.models import Q

from core.basics.batches import batches
from core.basics.days import DAY_MS
from core.collection_rules.cards import remove_cards
from core.models import Card, Change, Deck, Note, User
from core.models.changes import KEPT_DAYS
from core.writes.chunks import Chunks
from scheduling.models import Practice

_ROWS_PER_CHUNK = 500


def purge(now_ms: int) -> None:
    cutoff_ms = now_ms - KEPT_DAYS * DAY_MS
    Change.objects.filter(created_ms__lt=cutoff_ms, is_kept=False).delete()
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
                    writer.delete(rows.filter(pk__in=ids))

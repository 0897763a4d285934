"""Reads what a teacher has published, once for all pupils of a job."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Q

from classes.bases import base_key
from classes.models import Share, SharedCard, SharedFile, SharedNote, SharedNoteType
from core.basics.batches import batches
from core.models.lookups import id_in

_NOTES_PER_QUERY = 500


class Outdated(Exception):
    """Raised if the share has changed or ended since its edition was read."""


class PublishedCard(NamedTuple):
    pk: int
    ord: int
    deck_origin: int
    is_removed: bool


class PublishedNote(NamedTuple):
    row: SharedNote
    cards: list[PublishedCard]


class Edition:
    """One version of a share. Rows are read on first use, so call `check_is_current` before using them."""

    def __init__(self, share: Share) -> None:
        self.share, self.base_key = share, base_key(share.live_teacher.pk)
        self.types = {each.origin: each for each in SharedNoteType.objects.filter(share=share)}
        self._notes: dict[int, PublishedNote] = {}

    def check_is_current(self) -> None:
        if not Share.objects.filter(
            pk=self.share.pk, version=self.share.version, group__isnull=False
        ).exists():
            raise Outdated

    def note_ids(self, *, since: int, or_in_decks: Collection[int]) -> set[int]:
        """Return the notes that changed after a version, or that have a card in one of the decks."""
        notes = SharedNote.objects.filter(share=self.share)
        ids = set(notes.filter(version__gt=since).values_list("pk", flat=True))
        if or_in_decks:
            in_decks = notes.filter(
                id_in("cards__deck_origin", list(or_in_decks)) & Q(cards__is_removed=False)
            )
            ids.update(in_decks.values_list("pk", flat=True))
        return ids

    def notes(self, ids: Iterable[int]) -> list[PublishedNote]:
        """Return the notes in the order in which they were first published."""
        ids = sorted(ids)
        for missing in batches((pk for pk in ids if pk not in self._notes), _NOTES_PER_QUERY):
            cards = defaultdict(list)
            rows = SharedCard.objects.filter(note__in=missing).order_by("ord")
            for note_id, *card in rows.values_list("note", *PublishedCard._fields):
                cards[note_id].append(PublishedCard._make(card))
            for row in SharedNote.objects.filter(pk__in=missing):
                self._notes[row.pk] = PublishedNote(row, cards[row.pk])
        return [self._notes[pk] for pk in ids if pk in self._notes]

    def files_since(self, version: int) -> list[SharedFile]:
        return list(SharedFile.objects.filter(share=self.share, version__gt=version).order_by("pk"))

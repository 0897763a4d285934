"""Deletes the shares whose teacher or class is gone."""

from typing import Any

from django.db.models import Q

from classes.models import CardLink, Copy, Share, SharedNote
from core.basics.batches import batches

_ROWS_PER_CHUNK = 900


def delete_ended_shares() -> None:
    for share in Share.objects.filter(Q(teacher=None) | Q(group=None)):
        for copy in Copy.objects.filter(share=share):
            _delete_in_chunks(CardLink.objects.filter(copy=copy))
        _delete_in_chunks(SharedNote.objects.filter(share=share))
        share.delete()


def _delete_in_chunks(rows: Any) -> None:
    for ids in batches(list(rows.values_list("pk", flat=True)), _ROWS_PER_CHUNK):
        rows.model.objects.filter(pk__in=ids).only("pk").delete()

"""Deletes old tombstones. A reader that has not seen them must then reload everything."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max

from core.models import ChangeFeed, Tombstone

TOMBSTONE_LIFETIME = timedelta(days=90)


def expire_tombstones(now: datetime) -> None:
    old = Tombstone.objects.filter(created_at__lt=now - TOMBSTONE_LIFETIME)
    for owner_id, revision in list(old.values_list("owner").annotate(Max("revision"))):
        with transaction.atomic():
            ChangeFeed.objects.filter(pk=owner_id, expired_revision__lt=revision).update(
                expired_revision=revision
            )
            Tombstone.objects.owned_by(owner_id).filter(revision__lte=revision).delete()

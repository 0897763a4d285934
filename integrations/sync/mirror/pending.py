"""Says what work waits between a mirror and our tables. An idle worker asks this, so it imports no NumPy."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from core.change_feed.changes import Cursor, FeedChanges, changes_since
from core.jobs.queueing import start_job
from core.models import Card, MediaFile, Note, Review, User
from integrations.sync.models import Mirror, Round, Step

JOB_KIND = "sync"
_MANY_ROWS = 500  # With fewer changed rows than this, the next sync sends them without a job.
_EXPIRES_AFTER = timedelta(minutes=10)


def has_work(user: User, mirror: Mirror) -> bool:
    """Return whether there is work for the job. A few changes are none, because the next sync sends them."""
    return waiting_steps(mirror).exists() or (
        has_large_backlog(user, mirror) and not open_round(mirror).exists()
    )


def waiting_steps(mirror: Mirror) -> QuerySet[Step]:
    return Step.objects.owned_by(mirror.pk).filter(generation=mirror.generation).order_by("stage", "pk")


def start_bridge(user: User) -> None:
    start_job(user, JOB_KIND)


def open_round(mirror: Mirror) -> QuerySet[Round]:
    """Return the round that is under way, if any. A device that has died sends no `abort`."""
    return Round.objects.filter(mirror=mirror, active_at__gt=timezone.now() - _EXPIRES_AFTER)


def has_large_backlog(user: User, mirror: Mirror) -> bool:
    changes = unsent_changes(user, mirror)
    if changes.is_empty or changes.must_reload:
        return changes.must_reload
    files = MediaFile.objects.owned_by(user).filter(pk__gt=next(iter(mirror.last_media_file), None) or 0)
    tables: list[QuerySet[Any]] = [*map(changes.changed, (Card, Note, Review)), files]
    return any(rows[_MANY_ROWS : _MANY_ROWS + 1].exists() for rows in tables) or (
        len(changes.deleted_ids(Card)) > _MANY_ROWS
    )


def unsent_changes(user: User, mirror: Mirror) -> FeedChanges:
    revision = mirror.bridged_revision
    return changes_since(user, None if revision is None else Cursor(mirror.feed_uuid, revision))

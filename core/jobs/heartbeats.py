"""Tracks which Celery workers, and whether the Celery beat scheduler, are running."""

from contextlib import suppress
from datetime import datetime

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from core.jobs.queueing import HEARTBEAT_TIMEOUT
from core.models import Heartbeat

BEAT = "beat"
EVERY_S = 10


def record_heartbeat(*roles: str) -> None:
    heartbeats = [Heartbeat(role, timezone.now()) for role in roles]
    # A database outage must not stop the process, and the next heartbeat makes up for a missed one.
    with suppress(Error):
        Heartbeat.objects.bulk_create(
            heartbeats, update_conflicts=True, unique_fields=["role"], update_fields=["seen_at"]
        )
    connection.close()  # A worker forks, and its child processes must not inherit the connection.


def missing_roles(now: datetime) -> list[str]:
    """Return the queues whose workers have sent no recent heartbeat, and "beat" if the scheduler has not."""
    alive = set(Heartbeat.objects.filter(seen_at__gte=now - HEARTBEAT_TIMEOUT).values_list("role", flat=True))
    return [role for role in (*settings.CELERY_TASK_QUEUES, BEAT) if role not in alive]

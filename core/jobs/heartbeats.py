"""Which of the background processes are running."""

from contextlib import suppress
from datetime import datetime

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from core.jobs.queueing import LEASE
from core.models import Heartbeat

BEAT = "beat"
EVERY_S = 10


def record_heartbeat(*roles: str) -> None:
    heartbeats = [Heartbeat(role, timezone.now()) for role in roles]
    with suppress(Error):  # The next one will do, and the process must outlive the database.
        Heartbeat.objects.bulk_create(
            heartbeats, update_conflicts=True, unique_fields=["role"], update_fields=["seen_at"]
        )
    connection.close()  # A worker forks, and its children must not share it.


def missing_roles(now: datetime) -> list[str]:
    """The queues that no worker serves, and beat if it is silent."""
    alive = set(Heartbeat.objects.filter(seen_at__gte=now - LEASE).values_list("role", flat=True))
    return [role for role in (*settings.CELERY_TASK_QUEUES, BEAT) if role not in alive]

"""Starting, cancelling and sweeping jobs."""

import logging
from datetime import datetime, timedelta
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from core.errors import Conflict
from core.models import Job, User

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)  # A job silent for this long is taken to be dead, or its message lost.


def create_job(user: User, kind: str, **arguments: Any) -> Job:
    """A job that the caller will send, or run itself."""
    lane = settings.JOB_KINDS[kind]["lane"]
    return Job.objects.create(
        owner=user, kind=kind, lane=lane, arguments=arguments, heartbeat_at=timezone.now()
    )


def start_job(user: User, kind: str, **arguments: Any) -> Job:
    """Queue a job for a worker, unless the same one is already waiting."""
    waiting = Job.objects.owned_by(user).filter(kind=kind, status=Job.Status.QUEUED, cancel_requested=False)
    job = next((job for job in waiting if job.arguments == arguments), None)
    job = job or create_job(user, kind, **arguments)
    transaction.on_commit(lambda: send(job.pk))
    return job


def send(job_id: int) -> None:
    try:
        current_app.send_task("core.tasks.run_job", args=[job_id], retry=False, ignore_result=True)
    except Exception as error:  # Each transport has its own errors, and none may fail the request.
        logger.warning("Job %s waits for the broker: %s", job_id, error)


def cancel_job(job: Job) -> None:
    """A job that has begun stops at its next step, and cleans up after itself."""
    jobs = Job.objects.filter(pk=job.pk).unfinished()
    jobs.update(cancel_requested=True)
    jobs.filter(attempt=0).update(status=Job.Status.CANCELLED, finished_at=timezone.now())
    job.refresh_from_db()


def can_retry(job: Job) -> bool:
    has_stopped = job.status in (Job.Status.FAILED, Job.Status.CANCELLED)
    return has_stopped and settings.JOB_KINDS.get(job.kind, {}).get("can_retry", True)


def retry_job(job: Job) -> None:
    """The same row again, so that it goes on from its checkpoint and does nothing twice."""
    if not can_retry(job):
        raise Conflict("This job cannot be run again.")
    Job.objects.filter(pk=job.pk, status=job.status).update(
        status=Job.Status.QUEUED,
        error="",
        cancel_requested=False,
        crashes=0,
        finished_at=None,
        heartbeat_at=timezone.now(),
    )
    transaction.on_commit(lambda: send(job.pk))


def requeue_dead(now: datetime) -> None:
    dead = Job.objects.filter(status=Job.Status.RUNNING, heartbeat_at__lt=now - LEASE)
    dead.update(status=Job.Status.QUEUED, crashes=F("crashes") + 1, heartbeat_at=None)


def sweep(now: datetime) -> None:
    """Send again whatever lost its worker or its message. Brokers do lose both."""
    requeue_dead(now)
    silent = Job.objects.filter(status=Job.Status.QUEUED).exclude(heartbeat_at__gte=now - LEASE)
    for job_id in list(silent.order_by("pk").values_list("pk", flat=True)):
        if silent.filter(pk=job_id).update(heartbeat_at=now):
            send(job_id)

"""Starting, cancelling and sweeping jobs."""

import logging
from datetime import datetime, timedelta
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from core.domain.errors import Conflict
from core.models import Job, User

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)  # A job silent for this long is taken to be dead, or its message lost.
_KEPT = timedelta(days=30)
_HEAD_OF_QUEUE = 50  # Only these are sent again, or a long wait would flood the broker with copies.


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
    transaction.on_commit(lambda: send(job))
    return job


def kinds_on(queue: str) -> list[str]:
    return [kind for kind in settings.JOB_KINDS if queue_of(kind) == queue]


def queue_of(kind: str) -> str:
    return str(settings.JOB_KINDS.get(kind, {}).get("queue", settings.CELERY_TASK_DEFAULT_QUEUE))


def send(job: Job) -> None:
    try:
        current_app.send_task(
            "core.tasks.run_job", args=[job.pk], queue=queue_of(job.kind), retry=False, ignore_result=True
        )
    except Exception as error:  # Each transport has its own errors, and none may fail the request.
        logger.warning("Job %s waits for the broker: %s", job.pk, error)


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
    transaction.on_commit(lambda: send(job))


def requeue_dead(now: datetime) -> None:
    dead = Job.objects.filter(status=Job.Status.RUNNING, heartbeat_at__lt=now - LEASE)
    if count := dead.update(status=Job.Status.QUEUED, crashes=F("crashes") + 1, heartbeat_at=None):
        logger.warning("Jobs that lost their worker and are queued again: %s", count)


def sweep(now: datetime) -> None:
    """Send again whatever lost its worker or its message. Brokers do lose both."""
    requeue_dead(now)
    for queue in settings.CELERY_TASK_QUEUES:
        for job in Job.objects.ready().filter(kind__in=kinds_on(queue))[:_HEAD_OF_QUEUE]:
            if Job.objects.filter(pk=job.pk).exclude(heartbeat_at__gte=now - LEASE).update(heartbeat_at=now):
                send(job)


def forget_old_jobs(now: datetime) -> None:
    """Delete old jobs, but keep imports for their reports, and each learner's latest job of each kind."""
    later = Job.objects.filter(owner=OuterRef("owner"), kind=OuterRef("kind"), pk__gt=OuterRef("pk"))
    old = Job.objects.filter(Exists(later.filter(status=Job.Status.DONE)), finished_at__lt=now - _KEPT)
    old.exclude(kind="import").delete()

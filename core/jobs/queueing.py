"""Starts, cancels and retries jobs, and recovers those that lost their worker or broker message."""

import logging
from datetime import datetime, timedelta
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from core.basics.errors import Conflict
from core.models import Job, User

logger = logging.getLogger(__name__)

# After this long without a heartbeat, a job is assumed to have lost its worker or its broker message.
HEARTBEAT_TIMEOUT = timedelta(seconds=30)
_KEEP_FINISHED_JOBS_FOR = timedelta(days=30)
# A sweep resends only this many of each queue's oldest jobs. Otherwise, a long backlog would flood the broker
# with duplicate messages.
_MAX_RESENT_PER_QUEUE = 50


def create_job(user: User, kind: str, **arguments: Any) -> Job:
    """Create a job without sending it to a worker. The caller must send the job or run it."""
    lane = settings.JOB_KINDS[kind]["lane"]
    return Job.objects.create(
        owner=user, kind=kind, lane=lane, arguments=arguments, heartbeat_at=timezone.now()
    )


def start_job(user: User, kind: str, **arguments: Any) -> Job:
    """Queue a job for a worker. If an identical job is already waiting, that job is reused."""
    waiting = Job.objects.owned_by(user).filter(kind=kind, status=Job.Status.QUEUED, cancel_requested=False)
    job = next((job for job in waiting if job.arguments == arguments), None)
    job = job or create_job(user, kind, **arguments)
    transaction.on_commit(lambda: send(job))
    return job


def kinds_in_queue(queue: str) -> list[str]:
    return [kind for kind in settings.JOB_KINDS if queue_of(kind) == queue]


def queue_of(kind: str) -> str:
    return str(settings.JOB_KINDS.get(kind, {}).get("queue", settings.CELERY_TASK_DEFAULT_QUEUE))


def send(job: Job) -> None:
    try:
        current_app.send_task(
            "core.tasks.run_job", args=[job.pk], queue=queue_of(job.kind), retry=False, ignore_result=True
        )
    # Each broker transport raises its own exception types, and none of them may fail the request.
    except Exception as error:
        logger.warning("Job %s waits for the broker: %s", job.pk, error)


def cancel_job(job: Job) -> None:
    """Cancel a job. A job that has already started stops at its next progress report and then cleans up."""
    jobs = Job.objects.filter(pk=job.pk).unfinished()
    jobs.update(cancel_requested=True)
    jobs.filter(attempt=0).update(status=Job.Status.CANCELLED, finished_at=timezone.now())
    job.refresh_from_db()


def cancel_for_owner(job: Job) -> None:
    """Cancel a job at its owner's request, unless its kind has to finish."""
    if not job.is_finished and not job.can_cancel:
        raise Conflict("This work has to finish, so you cannot cancel it.")
    cancel_job(job)


def can_retry(job: Job) -> bool:
    has_stopped = job.status in (Job.Status.FAILED, Job.Status.CANCELLED)
    return has_stopped and settings.JOB_KINDS.get(job.kind, {}).get("can_retry", True)


def retry_job(job: Job) -> None:
    """Queue a failed or cancelled job again.

    The job's row is reused, so the job resumes from its checkpoint and does not repeat finished work.
    """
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
    dead = Job.objects.filter(status=Job.Status.RUNNING, heartbeat_at__lt=now - HEARTBEAT_TIMEOUT)
    if count := dead.update(status=Job.Status.QUEUED, crashes=F("crashes") + 1, heartbeat_at=None):
        logger.warning("Jobs that lost their worker and are queued again: %s", count)


def sweep(now: datetime) -> None:
    """Send jobs to the broker again if their worker died or their message may have been lost."""
    requeue_dead(now)
    for queue in settings.CELERY_TASK_QUEUES:
        for job in Job.objects.ready().filter(kind__in=kinds_in_queue(queue))[:_MAX_RESENT_PER_QUEUE]:
            if (
                Job.objects.filter(pk=job.pk)
                .exclude(heartbeat_at__gte=now - HEARTBEAT_TIMEOUT)
                .update(heartbeat_at=now)
            ):
                send(job)


def delete_old_jobs(now: datetime) -> None:
    """Delete old jobs, but keep imports for their reports, and each learner's latest job of each kind."""
    later = Job.objects.filter(owner=OuterRef("owner"), kind=OuterRef("kind"), pk__gt=OuterRef("pk"))
    old = Job.objects.filter(
        Exists(later.filter(status=Job.Status.DONE)), finished_at__lt=now - _KEEP_FINISHED_JOBS_FOR
    )
    old.exclude(kind="import").delete()

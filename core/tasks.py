from celery import shared_task
from django.utils import timezone

from core.jobs import queueing, running


@shared_task
def run_job(job_id: int) -> None:
    running.run_job(job_id)


@shared_task
def sweep_jobs() -> None:
    queueing.sweep(timezone.now())

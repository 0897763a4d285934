from celery import shared_task
from django.utils import timezone

from core.backups.automatic import back_up_nightly
from core.jobs import queueing, running


@shared_task
def run_job(job_id: int) -> None:
    running.run_job(job_id)


@shared_task
def sweep_jobs() -> None:
    queueing.sweep(timezone.now())


@shared_task
def back_up() -> None:
    back_up_nightly(timezone.now())

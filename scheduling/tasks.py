from celery import shared_task
from django.utils import timezone

from scheduling.optimizing import nightly


@shared_task
def queue_fits() -> None:
    nightly.queue_fits(timezone.now())

from celery import shared_task
from django.utils import timezone

from core.basics.days import now_ms
from scheduling.fitting import nightly
from scheduling.reading_decks import cycles


@shared_task
def queue_fits() -> None:
    nightly.queue_fits(timezone.now())


@shared_task
def queue_cycles() -> None:
    cycles.queue_cycles(now_ms())

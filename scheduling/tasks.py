from celery import shared_task
from django.utils import timezone

from core.basics.days import now_ms
from core.models import Deck
from scheduling.fitting import nightly


@shared_task
def queue_fits() -> None:
    nightly.queue_fits(timezone.now())


@shared_task
def queue_cycles() -> None:
    if Deck.objects.filter(mode=Deck.Mode.READING).exists():
        from scheduling.reading_decks import cycles  # An idle worker does without NumPy.

        cycles.queue_cycles(now_ms())

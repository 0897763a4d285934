from celery import shared_task
from django.utils import timezone

from classes.delivery.ended_shares import delete_ended_shares
from classes.delivery.waiting import queue_missed_updates
from classes.people.accounts import forget_old_seeds
from classes.progress.stored import store_outdated_progress
from core.basics.days import now_ms


@shared_task
def update_classes() -> None:
    queue_missed_updates(timezone.now())
    store_outdated_progress(now_ms())
    delete_ended_shares()
    forget_old_seeds()

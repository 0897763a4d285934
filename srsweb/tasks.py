from celery import shared_task
from django.conf import settings
from django.core.management import call_command

from srsweb import broker


@shared_task
def tidy() -> None:
    call_command("clearsessions")
    if settings.EMBEDDED_BROKER:
        broker.drop_consumed_messages()

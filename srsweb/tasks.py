from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from collection.editing.purging import purge
from collection.exporting.stored_exports import discard_exports
from collection.importing.discarding import discard_abandoned_uploads
from core.accounts import joining, links
from core.basics.days import now_ms
from core.change_feed.expiry import expire_tombstones
from core.jobs.queueing import delete_old_jobs
from core.models import Job
from srsweb import broker
from srsweb.datafolder import delete_temporary_files


@shared_task
def tidy() -> None:
    call_command("clearsessions")
    yesterday = timezone.now() - timedelta(days=1)
    discard_abandoned_uploads(yesterday)
    delete_temporary_files(settings.DATA_DIR, before=yesterday)
    discard_exports(Job.objects.filter(finished_at__lt=yesterday))
    delete_old_jobs(timezone.now())
    links.delete_expired()
    joining.forget_old_sign_ups()
    purge(now_ms())
    expire_tombstones(timezone.now())
    if settings.EMBEDDED_BROKER:
        broker.drop_consumed_messages()

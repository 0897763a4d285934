"""Deletes the uploaded files that no import needs any more."""

from datetime import datetime

from django.core.files.storage import default_storage

from core.models import Import, Job


def discard_upload(entry: Import) -> None:
    default_storage.delete(entry.upload)


def discard_abandoned_uploads(before: datetime) -> None:
    """Delete the uploads made before this time that no unfinished job needs.

    They remain when a user abandons the preview, or cancels the job before it starts.
    """
    old = (
        Import.objects.filter(created_at__lt=before)
        .exclude(job__in=Job.objects.unfinished())
        .exclude(upload="")
    )
    for entry in old:
        discard_upload(entry)
    old.filter(job=None).delete()
    old.update(upload="")

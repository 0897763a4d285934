"""Deletes an account. The account is closed immediately, and a background job then erases its data."""

import time
from typing import Any

from axes.utils import reset as forget_failed_logins
from django.apps import apps
from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.auth.hashers import make_password

from collection.exporting.stored_exports import discard_exports
from collection.importing.discarding import discard_upload
from core.accounts.access import change_status
from core.accounts.answers_file import answers_file
from core.jobs.queueing import cancel_job, start_job
from core.jobs.running import JobRun
from core.media.store import delete_unused_blobs
from core.models import (
    Card,
    Change,
    DeletedHighlight,
    Import,
    Job,
    MediaFile,
    Note,
    RemovedMedia,
    Review,
    SiblingBurial,
    Tombstone,
    User,
)
from core.models.users import fold_username
from core.writes.chunks import Chunks
from core.writes.writer import writing
from scheduling.models import ContextRecord

# Each table is listed before the tables that it refers to. The user's rows in other tables are few, and are
# deleted together with the user.
_LARGE_TABLES: tuple[Any, ...] = (
    SiblingBurial,
    Review,
    ContextRecord,
    Tombstone,
    DeletedHighlight,
    RemovedMedia,
    Change,
    Card,
    Note,
    MediaFile,
)
_ROWS_PER_CHUNK = 1000


def close_account(user: User) -> None:
    with writing(user) as writer:
        change_status(user, is_active=False, is_admin=False)
        writer.assign(writer.user, is_leaving=True, password=make_password(None))
        for job in Job.objects.owned_by(user).unfinished():
            cancel_job(job)
        start_job(user, "delete_account")


def erase_account(run: JobRun) -> dict[str, Any]:
    """Erase all of the user's data and then the user, which also deletes this job's row."""
    user, chunks = run.user, Chunks(run.user)
    if "digests" not in run.job.checkpoint:
        files = MediaFile.objects.owned_by(user), RemovedMedia.objects.owned_by(user)
        run.save_checkpoint(
            {"digests": [each for rows in files for each in rows.values_list("digest", flat=True)]}
        )
    tables = [*map(apps.get_model, settings.OTHER_LARGE_TABLES), *_LARGE_TABLES]
    for number, model in enumerate(tables):
        rows = model.objects.owned_by(user)
        while ids := list(rows.values_list("pk", flat=True)[:_ROWS_PER_CHUNK]):
            run.report(number / len(tables), "Deleting", must_finish=True)
            with chunks.writing() as writer:
                writer.erase(model.objects.filter(pk__in=ids))
    for entry in Import.objects.owned_by(user).exclude(upload=""):
        discard_upload(entry)
    discard_exports(Job.objects.owned_by(user))
    answers_file(user).unlink(missing_ok=True)
    while not delete_unused_blobs(run.job.checkpoint["digests"]):
        run.report(1, "Waiting for another import to finish", must_finish=True)
        time.sleep(1)
    with chunks.writing() as writer:
        forget_failed_logins(username=fold_username(user.username))
        LogEntry.objects.filter(content_type__model="user", object_id=str(user.pk)).delete()
        writer.erase(User.objects.filter(pk=user.pk))
    return {}

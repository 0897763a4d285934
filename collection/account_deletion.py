"""Deletes an account. The account is closed immediately, and a background job then erases its data."""

import time
from typing import Any

from axes.utils import reset as forget_failed_logins
from django.contrib.admin.models import LogEntry
from django.contrib.auth.hashers import make_password

from collection.exporting.exports import discard_exports
from collection.importing.uploads import discard_upload
from core.basics.errors import Conflict
from core.jobs.queueing import cancel_job, start_job
from core.jobs.running import JobRun
from core.media.store import delete_unused_blobs
from core.models import (
    ApiToken,
    Card,
    Change,
    Import,
    Job,
    LoginLink,
    MediaFile,
    Note,
    Review,
    SiblingBurial,
    Tombstone,
    User,
)
from core.writes.chunks import Chunks
from core.writes.writer import Writer, writing
from scheduling.models import ContextRecord

# Each table is listed before the tables that it refers to. The user's rows in other tables are few, and are
# deleted together with the user.
_LARGE_TABLES: tuple[Any, ...] = (
    SiblingBurial,
    Review,
    ContextRecord,
    Tombstone,
    Change,
    Card,
    Note,
    MediaFile,
)
_ROWS_PER_CHUNK = 1000


def close_account(user: User) -> None:
    with writing(user) as writer:
        _close(writer, writer.user)


def _close(writer: Writer, user: User) -> None:
    admins = User.objects.filter(is_admin=True, is_active=True).select_for_update(no_key=True)
    if list(admins) == [user] and User.objects.filter(is_active=True).exclude(pk=user.pk).exists():
        raise Conflict("You are the only admin. Make someone else one first.")
    writer.assign(user, is_leaving=True, is_active=False, is_admin=False, password=make_password(None))
    ApiToken.objects.owned_by(user).delete()
    LoginLink.objects.filter(user=user).delete()
    for job in Job.objects.owned_by(user).unfinished():
        cancel_job(job)
    start_job(user, "delete_account")


def erase_account(run: JobRun) -> dict[str, Any]:
    """Erase all of the user's data and then the user, which also deletes this job's row."""
    user, chunks = run.user, Chunks(run.user)
    if "digests" not in run.job.checkpoint:
        digests = MediaFile.objects.owned_by(user).values_list("digest", flat=True)
        run.save_checkpoint({"digests": list(digests)})
    for number, model in enumerate(_LARGE_TABLES):
        rows = model.objects.owned_by(user)
        while ids := list(rows.values_list("pk", flat=True)[:_ROWS_PER_CHUNK]):
            run.report(number / len(_LARGE_TABLES), "Deleting", must_finish=True)
            with chunks.writing() as writer:
                writer.erase(model.objects.filter(pk__in=ids))
    for entry in Import.objects.owned_by(user).exclude(upload=""):
        discard_upload(entry)
    discard_exports(Job.objects.owned_by(user))
    while not delete_unused_blobs(run.job.checkpoint["digests"]):
        run.report(1, "Waiting for someone’s import", must_finish=True)
        time.sleep(1)
    with chunks.writing() as writer:
        forget_failed_logins(username=user.username.upper())
        LogEntry.objects.filter(content_type__model="user", object_id=str(user.pk)).delete()
        writer.erase(User.objects.filter(pk=user.pk))
    return {}

"""Stores and discards uploaded files, and creates the jobs that import them or undo an import."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from collection.formats import limits
from collection.formats.opening import is_small_file
from collection.formats.records import BadFile
from core.basics.errors import Conflict, UserError
from core.jobs.queueing import cancel_job, create_job, send, start_job
from core.jobs.running import run_job
from core.models import ChangePart, Import, Job, User
from core.models.jobs import JobQuerySet
from core.writes.failures import check_disk_space
from scheduling.fitting.history_changes import cancel_fits_on

_PREVIEW_WAIT_S = 5


def receive_file(user: User, file: "File[Any]") -> Import:
    limits.check_size("The file", file.size, settings.MAX_UPLOAD_BYTES)
    check_disk_space(file.size)
    upload = default_storage.save(f"uploads/{uuid4().hex}", file)
    name = Path(file.name or "").name.encode(errors="replace").decode()
    return Import.objects.create(owner=user, file_name=name, upload=upload)


def upload_path(entry: Import) -> Path:
    return Path(default_storage.path(entry.upload))


def check_upload_exists(entry: Import) -> None:
    if not upload_path(entry).is_file():
        raise UserError("The uploaded file is gone, perhaps because the disk was full. Upload it again.")


def create_preview_job(entry: Import, **options: Any) -> Job:
    """Create the job that says what the import would do, and cancel the previews with other options."""
    for earlier in previews_of(entry).unfinished():
        if earlier.arguments["options"] != options:
            cancel_job(earlier)
    return create_job(entry.owner, "preview_import", import_id=entry.pk, options=options)


def start_preview(entry: Import, **options: Any) -> Job:
    """Start a preview. That of a small file is made at once, so that the page need not wait for a worker."""
    job = create_preview_job(entry, **options)
    if _is_previewed_at_once(entry):
        run_job(job.pk)
        job.refresh_from_db()
    if not job.is_finished:
        send(job)
    return job


def wait_for_small_file(entry: Import, preview: Job) -> None:
    """Wait a moment for the preview of a small file.

    The page asks for a new preview when an option changes, and that request may still be running when the
    user presses Import.
    """
    give_up_at = time.monotonic() + _PREVIEW_WAIT_S
    while not preview.is_finished and time.monotonic() < give_up_at and _is_previewed_at_once(entry):
        time.sleep(0.1)
        run_job(preview.pk)  # This does nothing while another request runs one of the learner's previews.
        preview.refresh_from_db()


def _is_previewed_at_once(entry: Import) -> bool:
    with suppress(OSError, BadFile):  # The job reports these errors.
        return is_small_file(upload_path(entry))
    return False


def previews_of(entry: Import) -> JobQuerySet:
    """Return the previews of the file, the latest first."""
    previews = Job.objects.owned_by(entry.owner).filter(kind="preview_import", arguments__import_id=entry.pk)
    return previews.order_by("-pk")


@transaction.atomic
def create_import_job(entry: Import, *, then_optimize: bool, **options: Any) -> Job:
    """Create the import's job, or return the existing job if the form was submitted twice.

    `options` are the arguments of `ImportOptions`.
    """
    if job := Import.objects.select_for_update().get(pk=entry.pk).job:
        return job
    entry.job = create_job(
        entry.owner, "import", import_id=entry.pk, then_optimize=then_optimize, options=options
    )
    entry.save(update_fields=["job"])
    return entry.job


def undoable_import(user: User) -> Import | None:
    """Return the latest import that changed anything and is not undone, or None if a later one is unfinished.

    Imports must be undone newest first, because a later import may depend on an earlier one.
    """
    not_undone = Import.objects.owned_by(user).filter(undone_at=None).select_related("job").order_by("-job")
    for entry in not_undone.exclude(job=None):
        assert entry.job is not None
        if not entry.job.is_finished:
            return None
        result = entry.job.result or {}
        made_something = any(result.get(key) for key in ("notes", "cards", "reviews", "media", "decks"))
        was_cut_short = entry.job.attempt and entry.job.status != Job.Status.DONE
        if (
            made_something
            or was_cut_short
            or ChangePart.objects.filter(change__made_by_import=entry).exists()
        ):
            return entry
    return None


def start_undo(entry: Import) -> Job:
    if entry != undoable_import(entry.owner):
        raise Conflict("Only the latest import that changed something can be undone.")
    cancel_fits_on(entry)  # They would otherwise keep a worker from the undo.
    return start_job(entry.owner, "undo_import", import_id=entry.pk)

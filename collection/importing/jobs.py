"""Starting an import, and the job that does it."""

import errno
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from collection.formats import limits
from collection.formats.opening import open_source
from collection.importing.importer import import_source
from collection.importing.undoing import take_back
from core.days import now_ms
from core.errors import UserError
from core.jobs.queueing import create_job, start_job
from core.jobs.running import JobRun
from core.models import Import, Job, User


def receive_file(user: User, file: "File[Any]") -> Import:
    limits.check_size("The file", file.size, settings.MAX_UPLOAD_BYTES)
    upload = default_storage.save(f"uploads/{uuid4().hex}", file)
    return Import.objects.create(owner=user, file_name=Path(file.name or "").name, upload=upload)


@transaction.atomic
def create_import_job(entry: Import, *, then_optimize: bool, **options: Any) -> Job:
    entry.job = create_job(
        entry.owner, "import", import_id=entry.pk, then_optimize=then_optimize, options=options
    )
    entry.save(update_fields=["job"])
    return entry.job


def import_file(run: JobRun) -> dict[str, Any]:
    entry = Import.objects.select_related("owner").get(pk=run.arguments["import_id"])
    if "result" not in run.job.checkpoint:
        try:
            run.save_checkpoint({"result": _read_and_write(run, entry)})
        except (Exception, KeyboardInterrupt):
            take_back(entry, lambda _: run.report(0, "Putting things back", firm=True))
            default_storage.delete(entry.upload)
            raise
    default_storage.delete(entry.upload)
    result: dict[str, Any] = run.job.checkpoint["result"]
    if result["reviews"] and run.arguments["then_optimize"]:
        start_job(run.user, "optimize")
    return result


def _read_and_write(run: JobRun, entry: Import) -> dict[str, Any]:
    run.report(0, "Opening the file")
    options = run.arguments["options"]
    try:
        with open_source(Path(default_storage.path(entry.upload)), entry.owner.calendar) as source:
            return import_source(
                entry, source, parent_deck=options.get("deck", ""), now_ms=now_ms(), report=run.report
            )
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise UserError("The server’s disk is full.") from error
        raise

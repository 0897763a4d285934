"""The background jobs that import a file and undo an import."""

from typing import Any

from django.db import DatabaseError

from collection.formats.options import ImportOptions
from collection.importing.discarding import discard_upload
from collection.importing.importer import import_source
from collection.importing.reading import Reading, open_upload
from collection.importing.undoing import undo_import_rows
from collection.importing.uploads import check_upload_exists
from core.basics.days import now_ms
from core.jobs.queueing import start_job
from core.jobs.running import JobRun, Paused
from core.models import Import, Review
from core.writes.failures import check_disk_space, is_database_unavailable, is_disk_full
from scheduling.card_state.context_rebuilding import rebuild_everything
from scheduling.context_model_stats.rebuilds import has_context
from scheduling.fitting.history_changes import forget_history_of


def import_file(run: JobRun) -> dict[str, Any]:
    entry = _entry_of(run)
    if "result" not in run.job.checkpoint:
        try:
            run.save_checkpoint({"result": _read_and_write(run, entry)})
        except (Exception, KeyboardInterrupt) as error:
            if is_database_unavailable(error):
                raise  # The upload is kept, so that the next attempt can resume the import.
            _roll_back(run, entry)
            raise
    discard_upload(entry)
    result: dict[str, Any] = run.job.checkpoint["result"]
    if result["reviews"]:
        _update_models_after_import(run)
    return result


def _roll_back(run: JobRun, entry: Import) -> None:
    discard_upload(entry)  # The upload is deleted first to free space, in case the disk is full.
    try:
        undo_import_rows(
            entry,
            lambda _: run.report(0, "Putting things back", must_finish=True),
            replay=run.job.attempt > 1,  # An earlier attempt may have removed reviews, and then stopped.
        )
    except DatabaseError as error:
        if is_disk_full(error):
            # Deleting rows also needs disk space. A later attempt will fail because the upload is gone, and
            # will then retry this rollback.
            raise Paused from error
        raise


def _update_models_after_import(run: JobRun) -> None:
    run.user.refresh_from_db()
    if run.arguments["then_optimize"] and run.user.fits_nightly:
        start_job(run.user, "optimize")
    elif has_context(run.user):
        rebuild_everything(run.user, lambda done: run.report(done, "Updating cards", must_finish=True))


def undo_import(run: JobRun) -> dict[str, Any]:
    entry = _entry_of(run)
    if not run.job.checkpoint:
        run.report(0, "Undoing the import")
        run.save_checkpoint(
            {"had_history": Review.objects.owned_by(run.user).filter(imported_by=entry).exists()}
        )
    if had_history := run.job.checkpoint["had_history"]:
        forget_history_of(entry)
    left = undo_import_rows(
        entry, lambda done: run.report(done, "Undoing the import", must_finish=True), replay=had_history
    )
    return {"import": entry.pk, "left": left}


def _entry_of(run: JobRun) -> Import:
    return Import.objects.select_related("owner").get(pk=run.arguments["import_id"])


def _read_and_write(run: JobRun, entry: Import) -> dict[str, Any]:
    def report(progress: float, stage: str) -> None:
        check_disk_space()
        run.report(progress, stage)

    report(0, "Reading the file")
    check_upload_exists(entry)
    reading = Reading(ImportOptions(**run.arguments["options"]))
    with open_upload(entry, reading, lambda: run.report(0, "Reading the file")) as source:
        return import_source(entry, source, reading.options, now_ms=now_ms(), report=report)

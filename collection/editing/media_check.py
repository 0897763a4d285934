"""Lists the missing and the unused media files, and removes the unused ones."""

from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from core.basics.days import DAY_MS, now_ms
from core.jobs.queueing import create_job, send
from core.jobs.running import JobRun, run_job
from core.media.usage import MediaInUse, MediaNames
from core.models import ChangePart, Import, Job, MediaFile, Note, NoteType, User
from core.rendering.file_names import FileNames
from core.text.plain import fold
from core.undo.earlier_texts import restorable_fields
from core.undo.removed_media import remove_files
from core.undo.resuming import ResumingRecorder
from core.writes.writer import Writer

RECENT_DAYS = 7
_MAX_ROWS_AT_ONCE = 5000
_LISTED_MISSING, _LISTED_NOTES = 500, 50


class Spared(StrEnum):
    """The reasons to keep a file that no note or template uses."""

    UNDERSCORE = "Names that start with _, which templates use"
    LATEX = "Pictures of LaTeX formulas"
    RECENT = f"Added in the last {RECENT_DAYS} days"
    UNDO = "Needed if you undo a change"
    CLASS = "Part of a class deck"


class MediaCheck:
    """Decides which files can go. The list and the removal both use it."""

    def __init__(self, user: User, on_step: Callable[[], None]) -> None:
        self.in_use = MediaInUse(user, on_step)
        self._for_undo = MediaNames()
        for fields in restorable_fields(user):
            on_step()
            self._for_undo.add_markup(" ".join(fields))
        for part in ChangePart.objects.filter(change__owner=user, model=NoteType._meta.label_lower):
            self._for_undo.add_code(str(part.rows))
        self._of_classes = set(map(fold, import_string(settings.MEDIA_OF_CLASSES)(user)))
        imports = Import.objects.owned_by(user).filter(job__isnull=False, job__finished_at=None)
        self._running_imports = set(imports.values_list("pk", flat=True))

    def reason_to_spare(self, file: MediaFile) -> Spared | None:
        is_recent = file.uploaded_ms is not None and file.uploaded_ms > now_ms() - RECENT_DAYS * DAY_MS
        reasons = {
            Spared.UNDERSCORE: file.name.startswith("_"),
            Spared.LATEX: file.name.startswith("latex-"),
            Spared.RECENT: is_recent or file.imported_by_id in self._running_imports,
            Spared.UNDO: file.name in self._for_undo,
            Spared.CLASS: fold(file.name) in self._of_classes,
        }
        return next((reason for reason, applies in reasons.items() if applies), None)

    def is_removable(self, file: MediaFile) -> bool:
        return file.name not in self.in_use and self.reason_to_spare(file) is None


def start_media_job(user: User, kind: str, **arguments: Any) -> Job:
    """Start `check_media` or `remove_media`. For a small collection it is done at once, without a worker."""
    job = create_job(user, kind, **arguments)
    if not any(table.objects.owned_by(user)[_MAX_ROWS_AT_ONCE:].exists() for table in (Note, MediaFile)):
        run_job(job.pk)
        job.refresh_from_db()
    if not job.is_finished:
        send(job)
    return job


def check_media_job(run: JobRun) -> dict[str, Any]:
    check = MediaCheck(run.user, lambda: run.report(0, "Reading your notes"))
    files = list(MediaFile.objects.owned_by(run.user).order_by("pk"))
    names = FileNames(file.name for file in files)
    missing = sorted(each for each in check.in_use.notes_using.items() if names.find(each[0]) is None)
    spared = Counter(check.reason_to_spare(file) for file in files if file.name not in check.in_use)
    return {
        "files": len(files),
        "missing_count": len(missing),
        "missing": [
            {"name": name[:300], "count": len(ids), "notes": ids[:_LISTED_NOTES]}
            for name, ids in missing[:_LISTED_MISSING]
        ],
        "unused": [file.pk for file in files if check.is_removable(file)],
        "spared": [{"reason": reason.value, "count": spared[reason]} for reason in Spared if spared[reason]],
    }


def remove_media_job(run: JobRun) -> dict[str, Any]:
    """Remove the files that a check has listed as unused, unless they have come into use since."""
    check = MediaCheck(
        run.user, lambda: run.report(0, "Reading your notes", must_finish=bool(run.job.checkpoint))
    )
    recorder = ResumingRecorder(run, now_ms(), run.key, stage="Removing files")

    def work(writer: Writer, files: list[MediaFile]) -> int:
        check.in_use.refresh()
        return remove_files(writer, recorder.change, list(filter(check.is_removable, files)))

    count = recorder.in_chunks(MediaFile.objects.owned_by(run.user), run.arguments["files"], work)
    return {"change": recorder.finish("Removed %s", count, "unused media file", is_deletion=True).pk}

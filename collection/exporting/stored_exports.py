"""The files of finished exports, which wait to be downloaded."""

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse, Http404

from core.models import Job, User


def download(user: User, job_id: int) -> FileResponse:
    job = Job.objects.owned_by(user).filter(pk=job_id, kind="export", status=Job.Status.DONE).first()
    if job is None or not default_storage.exists(storage_path(job)):
        raise Http404
    return FileResponse(
        default_storage.open(storage_path(job)), as_attachment=True, filename=(job.result or {})["file_name"]
    )


def discard_exports(jobs: QuerySet[Job]) -> None:
    for job in jobs.filter(kind="export"):
        default_storage.delete(storage_path(job))
        job.delete()


def storage_path(job: Job) -> str:
    return f"exports/{job.pk}"

"""Moves the data of release 0.1.0 into the table and columns that the previous migration added."""

from typing import Any
from uuid import NAMESPACE_OID, uuid5

from django.db import migrations


def convert_stale_flags(apps: Any, editor: object) -> None:
    """Records are stale while `outdated_revision` is above `built_revision`, which is 0 here."""
    apps.get_model("scheduling", "LearnerContext").objects.filter(is_stale=True).update(outdated_revision=1)


def copy_reports_from_jobs(apps: Any, editor: object) -> None:
    jobs, imports = (apps.get_model("core", name).objects for name in ("Job", "Import"))

    def last_import_id(job: Any) -> Any:
        earlier = imports.filter(owner=job.owner_id, undone_at=None, job__status="done", job__lt=job.pk)
        return earlier.order_by("job").values_list("pk", flat=True).last()

    for job in list(jobs.filter(kind="optimize").order_by("pk")):
        if job.status == "done":
            apps.get_model("scheduling", "Fit").objects.create(
                owner_id=job.owner_id,
                key=uuid5(NAMESPACE_OID, f"job {job.pk} {job.created_at}"),
                started_at=job.created_at,
                finished_at=job.finished_at,
                last_import_id=last_import_id(job),
                changes=job.result["changes"] or "",
                scores=job.result.get("scores", {}),
                is_outdated=jobs.filter(owner=job.owner_id, kind="replay", pk__gt=job.pk).exists(),
                **{name: job.result[name] for name in ("model", "adopted", "reason", "warnings", "since")},
            )
        elif "result" in job.checkpoint:  # This job will go on from its checkpoint, and store its own report.
            job.checkpoint["last_import"] = last_import_id(job)
            job.save(update_fields=["checkpoint"])


class Migration(migrations.Migration):
    dependencies = [("scheduling", "0002_fits_and_context_revisions")]

    operations = [migrations.RunPython(convert_stale_flags), migrations.RunPython(copy_reports_from_jobs)]

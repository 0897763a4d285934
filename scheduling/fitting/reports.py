"""Stores the report of each fit, and deletes the fits that used the history of an undone import."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from core.jobs.running import JobRun
from core.models import Import, Job, ParameterSet, User
from core.writes.writer import writing
from scheduling.models import Backtest, Fit


def latest_import_id(user: User) -> int | None:
    """Return the id of the latest import that is done and was not undone."""
    done = Import.objects.owned_by(user).filter(undone_at=None, job__status=Job.Status.DONE)
    return done.order_by("job").values_list("pk", flat=True).last()


def save_report(run: JobRun, result: Mapping[str, Any], last_import_id: int | None) -> None:
    """Store a fit's result. A job that runs again replaces the row that it stored before."""
    columns = {name: result[name] for name in ("model", "adopted", "reason", "warnings", "since")} | {
        "owner": run.user,
        "started_at": run.job.created_at,
        "finished_at": timezone.now(),
        "last_import_id": last_import_id,
        "scores": result.get("scores", {}),
        "changes": result["changes"] or "",
    }
    Fit.objects.update_or_create(columns, key=run.key)


def fits_since(entry: Import) -> QuerySet[Fit]:
    """Return the fits that saw this import's history."""
    return Fit.objects.owned_by(entry.owner).filter(last_import__job__gte=entry.job_id)


def forget_fits_since(entry: Import) -> None:
    """Drop the weights, backtest and reports made since the import, because they rest on its history."""
    with writing(entry.owner) as writer:
        user = writer.user
        if user.active_parameters and user.active_parameters.created_at >= entry.created_at:
            fitted = ParameterSet.objects.owned_by(user).filter(origin=ParameterSet.Origin.FITTED)
            earlier = fitted.filter(created_at__lt=entry.created_at).order_by("pk").last()
            writer.assign(user, active_parameters=earlier)
        Backtest.objects.filter(learner=user).delete()
        fits_since(entry).delete()

"""Stores and finds the reports of fits."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from core.change_feed.changes import feed_of
from core.jobs.running import JobRun
from core.models import Import, ParameterSet, Review, User
from scheduling.models import Fit


def latest_import_id(user: User) -> int | None:
    """Return the id of the latest import that has reviews in the learner's history."""
    with_history = Review.objects.owned_by(user).values("imported_by")
    return Import.objects.filter(pk__in=with_history).order_by("job").values_list("pk", flat=True).last()


def save_report(run: JobRun, result: Mapping[str, Any]) -> None:
    """Store a fit's result. A job that runs again replaces the row that it stored before."""
    # A job that release 0.1.0 began has neither a revision nor a parameter set in its checkpoint.
    checkpoint = {"revision": 0, "parameters": None} | run.job.checkpoint
    if Import.objects.filter(pk=checkpoint["last_import"], undone_at__isnull=False).exists():
        return  # The job was interrupted, and the import was undone before it went on.
    columns = {name: result[name] for name in ("model", "adopted", "reason", "warnings", "since")} | {
        "owner": run.user,
        "started_at": run.job.created_at,
        "finished_at": timezone.now(),
        "built_revision": checkpoint["revision"],
        "last_import_id": checkpoint["last_import"],
        "parameters": ParameterSet.objects.filter(pk=checkpoint["parameters"]).first(),
        "scores": result.get("scores", {}),
        "changes": result["changes"] or "",
    }
    Fit.objects.update_or_create(columns, key=run.key)


def last_fit(user: User) -> Fit | None:
    """Return the latest report, which may be stale."""
    return Fit.objects.owned_by(user).select_related("parameters").order_by("pk").last()


def fits_since(entry: Import) -> QuerySet[Fit]:
    """Return the fits that saw this import's history and are still current."""
    return Fit.current().filter(owner=entry.owner_id, last_import__job__gte=entry.job_id)


def waiting_fit(user: User) -> Fit | None:
    """Return the last fit if it predicts better than the weights that the learner chose by hand."""
    fit, feed = last_fit(user), feed_of(user)
    if not (user.weights_chosen_by_hand and fit and fit.parameters) or fit.history_has_changed(feed):
        return None
    is_better = fit.better_at_revision is not None and fit.better_at_revision >= feed.weights_revision
    return fit if is_better else None

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from collection.editing.actions import JOB_KINDS, start_undoing
from core.basics.errors import Conflict
from core.models import Change, Job
from core.models.changes import KEPT_DAYS
from core.web.requests import row_from_query, user_of


def changes_page(request: HttpRequest) -> HttpResponse:
    own = Change.objects.owned_by(user_of(request)).without_imports()
    changes = own.filter(undone=False, parts__isnull=False).distinct()
    only_deletions = "deleted" in request.GET
    changes = changes.filter(is_deletion=True) if only_deletions else changes
    jobs = Job.objects.owned_by(user_of(request)).filter(kind__in=JOB_KINDS).defer("arguments")
    job = row_from_query(request, "job", jobs)
    unfinished_jobs = list(jobs.unfinished().order_by("pk"))
    changes = changes.exclude(label="") if unfinished_jobs else changes  # These are still being made.
    change_of_job = own.filter(pk=job.result["change"]).first() if job and job.result else None
    context = {
        "page": Paginator(changes.order_by("-pk"), 50).get_page(request.GET.get("page")),
        "only_deletions": only_deletions,
        "days": KEPT_DAYS,
        "unfinished_jobs": unfinished_jobs,
        "job": job,
        "outcome": change_of_job and _outcome(change_of_job),
    }
    return render(request, "changes.html", context)


@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    change = get_object_or_404(Change.objects.owned_by(user_of(request)).without_imports(), pk=pk)
    try:
        outcome = start_undoing(user_of(request), change.pk)
        if isinstance(outcome, Job):
            return redirect_to_job(outcome)
        messages.success(request, _outcome(outcome))
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("changes")


def redirect_to_job(job: Job) -> HttpResponse:
    """Go to Recent changes, which shows the job's progress and then its outcome."""
    return redirect(reverse("changes", query={"job": job.pk}))


def _outcome(change: Change) -> str:
    if not change.undone:
        return f"{change.label}."
    return f"{'Partly undone' if change.left else 'Undone'}: {change.label}. {change.left_message}".strip()

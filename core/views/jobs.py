from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from core.backups.automatic import nightly_backups
from core.basics.errors import Conflict
from core.jobs.descriptions import STATUSES, kind_of_error, title_of
from core.jobs.heartbeats import missing_roles
from core.jobs.queueing import can_retry, cancel_for_owner, retry_job
from core.models import Job
from core.web.requests import admin_only, user_of


def progress_fragment(request: HttpRequest, pk: int) -> HttpResponse:
    """Render a job's progress bar, which pages poll.

    Once the job has finished, tell the browser to reload the page, which then shows the result.
    """
    job = get_object_or_404(Job.objects.owned_by(user_of(request)), pk=pk)
    if job.is_finished:
        return HttpResponseClientRefresh()
    return render(request, "parts/job.html", {"job": job})


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job.objects.owned_by(user_of(request)), pk=pk)
    try:
        cancel_for_owner(job)
    except Conflict as error:
        return HttpResponse(str(error), content_type="text/plain", status=409)
    if job.status == Job.Status.DONE:
        messages.info(request, "It was too late to cancel, because the work had already finished.")
    return progress_fragment(request, pk)


@admin_only
def jobs_page(request: HttpRequest) -> HttpResponse:
    jobs = Job.objects.select_related("owner").defer("result", "checkpoint", "arguments").order_by("-pk")
    if status := request.GET.get("status"):
        jobs = jobs.filter(status=status)
    page = Paginator(jobs, 50).get_page(request.GET.get("page"))
    counts = dict(Job.objects.values_list("status").annotate(Count("pk")))
    context = {
        "page": page,
        "missing": missing_roles(timezone.now()),
        "backs_up": settings.NIGHTLY_BACKUPS,
        "last_backup": next(reversed(nightly_backups()), None),
        "rows": [
            (job, title_of(job), STATUSES[job.status], kind_of_error(job), can_retry(job)) for job in page
        ],
        "statuses": [(name, label, counts.get(name, 0)) for name, label in STATUSES.items()],
    }
    return render(request, "manage/jobs.html", context)


@require_POST
@admin_only
def retry(request: HttpRequest, job: int) -> HttpResponse:
    try:
        retry_job(get_object_or_404(Job, pk=job))
        messages.success(request, "The job will run again.")
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("manage-jobs")

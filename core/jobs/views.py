from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from core.jobs.queueing import cancel_job
from core.models import Job
from core.requests import user_of


def progress(request: HttpRequest, pk: int) -> HttpResponse:
    """The bar that pages poll. When the job ends the page reloads, and shows the result in its own way."""
    job = get_object_or_404(Job.objects.owned_by(user_of(request)), pk=pk)
    if job.is_finished:
        return HttpResponseClientRefresh()
    return render(request, "parts/job.html", {"job": job})


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    cancel_job(get_object_or_404(Job.objects.owned_by(user_of(request)), pk=pk))
    return progress(request, pk)

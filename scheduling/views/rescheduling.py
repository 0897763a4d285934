"""Serves the page that previews a rescheduling by the model, and starts it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.basics.days import now_ms
from core.jobs.queueing import start_job
from core.models import Change, Job
from core.web.requests import row_from_query, user_of
from scheduling.fitting.distant_cards import BRINGING_BACK, end_offer
from scheduling.plans.planning import Rescheduling, preview_rescheduling

_SPANS = {"Due today": 1, "Due in the next 7 days": 7, "Due in the next 30 days": 30}


def reschedule_page(request: HttpRequest) -> HttpResponse:
    user, only_earlier = user_of(request), request.GET.get("only") == "earlier"
    if "decline" in request.POST:
        end_offer(user)
        messages.success(
            request, "No card was moved. You can still move them under Dashboard › Your schedule."
        )
        return redirect("today")
    if request.method == "POST":
        return redirect(f"{request.path}?job={start_job(user, 'reschedule', only_earlier=only_earlier).pk}")
    if job := row_from_query(request, "job", Job.objects.owned_by(user).filter(kind="reschedule")):
        change = job.result and Change.objects.owned_by(user).filter(pk=job.result["change"]).first()
        return render(request, "reschedule.html", {"job": job, "change": change, **job.arguments})
    plan = preview_rescheduling(user, now_ms(), BRINGING_BACK if only_earlier else Rescheduling())
    loads = [
        (name, sum(plan["due_before"][:days]), sum(plan["due_after"][:days])) for name, days in _SPANS.items()
    ]
    return render(request, "reschedule.html", {"plan": plan, "loads": loads, "only_earlier": only_earlier})

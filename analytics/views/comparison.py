from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRefresh

from analytics.comparison import site
from analytics.comparison.in_use import benchmark_name_in_use
from analytics.comparison.report import report_context
from analytics.evaluation.summary import summarise
from analytics.models import Comparison
from core.jobs.queueing import start_job
from core.models import Job
from core.models.users import SCHEDULER_CHOICES
from core.text.plain import counted
from core.web.requests import admin_only, user_of
from scheduling.fitting.parameter_sets import site_pin


def comparison_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if request.method == "POST":
        start_job(user, "compare")
        return redirect("comparison")
    jobs = Job.objects.owned_by(user).filter(kind="compare").order_by("-pk")
    comparison, marks = (
        Comparison.current().filter(learner=user).first(),
        {benchmark_name_in_use(user): "In use"},
    )
    context = (
        report_context(summarise([comparison.scores]), marks) if comparison and comparison.scores else {}
    )
    context["is_outdated"] = not comparison and Comparison.objects.filter(learner=user).exists()
    context |= {"comparison": comparison, "job": jobs.unfinished().last() or jobs.first()}
    return render(request, "comparison/mine.html", context)


@admin_only
def site_comparison_page(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        site.stop_comparing() if "stop" in request.POST else site.compare_everyone()
        return redirect("manage-models")
    waiting, learners = site.unfinished_jobs().count(), site.learners().count()
    progress = {"waiting": waiting, "learners": learners, "done": max(0, learners - waiting)}
    if "HX-Request" in request.headers:
        return (
            render(request, "comparison/progress.html", progress) if waiting else HttpResponseClientRefresh()
        )
    found = site.site_comparison()
    marks = {name: f"In use by {counted(count, 'learner')}" for name, count in found.in_use.items()}
    context = report_context(found.summary, marks) if found.summary else {}
    context |= {"choices": SCHEDULER_CHOICES, "pin": site_pin()}
    return render(
        request,
        "comparison/site.html",
        context | progress | {"site": found, "skipped": list(found.skipped.items())},
    )

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from core.basics.days import now_ms
from core.basics.errors import Conflict, InvalidInput
from core.web.requests import user_of
from scheduling.learner_settings import LearnerSettings
from scheduling.models import StudyPlan
from scheduling.plans.applying import adopt
from scheduling.plans.charts import due_by_day, recall_until_exam
from scheduling.plans.exam_progress import progress_of_exams
from scheduling.plans.planning import Planning, preview_plan, propose_plan
from scheduling.undo.changes import undo_change
from scheduling.views.plan_forms import BacklogForm, ExamForm, HolidayForm, PlanForm

_FORMS: dict[str, type[PlanForm]] = {"exam": ExamForm, "holiday": HolidayForm, "backlog": BacklogForm}


def plans_page(request: HttpRequest) -> HttpResponse:
    """Show the plans in force and the forms for new ones.

    If the query string holds valid options, GET previews that plan and POST saves it. With `change` in it,
    the options only fill in the form.
    """
    user, now, kind = user_of(request), now_ms(), request.GET.get("kind", "")
    initial = {"q": request.GET.get("q", "")}
    forms = {
        name: each(user, request.GET if name == kind else None, initial) for name, each in _FORMS.items()
    }
    if (form := forms.get(kind)) and "change" not in request.GET and form.is_valid():
        try:
            planning = propose_plan(user, now, kind, **form.options)
            if request.method != "POST":
                return _preview(request, planning)
            adopt(user, planning, now)
        except InvalidInput as error:
            form.add_error(error.field, str(error))
        except Conflict as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The plan is made. Today shows what to study each day.")
            return redirect("plans")
    settings = LearnerSettings(user)
    plans = settings.plans_on(user.calendar.day_of(now))
    context = {
        "forms": forms,
        "exams": progress_of_exams(settings, now),
        "other_plans": [plan for plan in plans if plan.kind != StudyPlan.Kind.EXAM],
    }
    return render(request, "plans.html", context)


@require_POST
def undo_plan(request: HttpRequest, pk: int) -> HttpResponse:
    plan = get_object_or_404(StudyPlan.objects.owned_by(user_of(request)), pk=pk)
    undo_change(user_of(request), plan.change_id)
    messages.success(
        request, "The plan is undone. Cards that you have not answered since are back on their old days."
    )
    return redirect("plans")


def _preview(request: HttpRequest, planning: Planning) -> HttpResponse:
    (plan, found), today = preview_plan(planning), planning.overall.today
    if "with_plan" in found:
        outcomes = found["with_plan"].recall_by_day, found["without_plan"].recall_by_day
        figure = recall_until_exam(*outcomes, plan.recall or 0)
    else:
        figure = due_by_day(today, found["due_before"], found["due_after"])
    context = {
        "plan": plan,
        "found": found,
        "has_others": len(planning.proposals) > 1,
        "exams_falling_short": [
            each.plan for each in planning.proposals if each is not planning.new and each.plan.falls_short
        ],
        "days": plan.last_day - today + 1,
        "figure": figure,
    }
    return render(request, "plan_preview.html", context)

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from core.basics.days import now_ms
from core.basics.errors import Conflict, InvalidInput
from core.models import Deck, User
from core.web.form_fields import DayField, PercentField
from core.web.requests import user_of
from scheduling.forecasts.charts import due_by_day
from scheduling.models import StudyPlan
from scheduling.plans.applying import adopt
from scheduling.plans.backlog import MAX_MINUTES
from scheduling.plans.planning import Planning, preview_plan, propose_plan
from scheduling.undo.changes import undo_change


class ExamForm(forms.Form):
    deck = forms.ModelChoiceField(Deck.objects.none(), empty_label=None)
    day = DayField(label="Day of the exam")
    recall = PercentField(label="Recall on that day (%)", initial=0.95)


class HolidayForm(forms.Form):
    first_day = DayField(label="First day away")
    last_day = DayField(label="Last day away")


class BacklogForm(forms.Form):
    minutes = forms.IntegerField(label="Minutes a day", min_value=1, max_value=MAX_MINUTES, initial=30)


def plans_page(request: HttpRequest) -> HttpResponse:
    """Show the plan forms.

    If the query string holds valid options, GET previews that plan and POST saves it.
    """
    user, now, kind = user_of(request), now_ms(), request.GET.get("kind", "")
    today, by_kind = user.calendar.day_of(now), _forms(user, kind, request.GET)
    if (form := by_kind.get(kind)) and form.is_valid():
        try:
            planning = propose_plan(user, now, kind, **form.cleaned_data)
            if request.method != "POST":
                return _preview(request, planning)
            adopt(user, planning, now)
        except InvalidInput as error:
            form.add_error(error.field, str(error))
        except Conflict as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The plan is made.")
            return redirect("plans")
    return render(request, "plans.html", {"forms": by_kind, "plans": StudyPlan.objects.in_force(user, today)})


@require_POST
def undo_plan(request: HttpRequest, pk: int) -> HttpResponse:
    plan = get_object_or_404(StudyPlan.objects.owned_by(user_of(request)), pk=pk)
    undo_change(user_of(request), plan.change_id)
    messages.success(
        request, "The plan is undone. It no longer moves any card that you have not answered since."
    )
    return redirect("plans")


def _forms(user: User, kind: str, data: Any) -> dict[str, forms.Form]:
    classes = {"exam": ExamForm, "holiday": HolidayForm, "backlog": BacklogForm}
    made: dict[str, Any] = {name: form(data if name == kind else None) for name, form in classes.items()}
    made["exam"].fields["deck"].queryset = Deck.objects.owned_by(user).live().graded().order_by("folded_name")
    return made


def _preview(request: HttpRequest, planning: Planning) -> HttpResponse:
    (plan, found), today = preview_plan(planning), planning.overall.today
    context = {
        "plan": plan,
        "found": found,
        "has_others": len(planning.proposals) > 1,
        "days": plan.last_day - today + 1,
        "figure": due_by_day(today, found["due_before"], found["due_after"]),
    }
    return render(request, "plan_preview.html", context)

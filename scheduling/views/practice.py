from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from core.basics.days import now_ms
from core.basics.errors import InvalidInput
from core.web.requests import row_from_query, user_of
from scheduling.models import Practice
from scheduling.queue.practice import MAX_CARDS, ORDERS, start_practice


class PracticeForm(forms.Form):
    q = forms.CharField(
        label="Which cards?",
        required=False,
        help_text="Leave this empty for all cards, or type a search as in Browse, such as tag:exam.",
    )
    order = forms.ChoiceField(label="Choose", choices=ORDERS)
    limit = forms.IntegerField(
        label="How many cards?", required=False, initial=50, min_value=1, max_value=MAX_CARDS
    )
    reschedule = forms.BooleanField(
        label="Count these answers like ordinary ones",
        required=False,
        help_text="Otherwise practising changes no due date.",
    )


def practice_page(request: HttpRequest) -> HttpResponse:
    initial: dict[str, Any] = {"q": request.GET.get("q", "")}
    if last := row_from_query(request, "like", Practice.objects.owned_by(user_of(request))):
        initial = {"q": last.search, "order": last.order, "limit": last.limit, "reschedule": last.reschedules}
    form = PracticeForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            practice = start_practice(user_of(request), **form.cleaned_data, now_ms=now_ms())
            return redirect(f"{reverse('study')}?practice={practice.pk}")
        except InvalidInput as error:
            form.add_error(error.field, str(error))
    return render(request, "practice.html", {"form": form})

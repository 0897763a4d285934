from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.errors import InvalidInput
from core.forms import PercentField
from core.requests import admin_only
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.retention import change_site_retention, site_retention


class SiteRetentionForm(forms.Form):
    default = PercentField(
        label="Desired retention (%)", help_text="For every deck that names none of its own."
    )
    minimum = PercentField(label="Lowest allowed (%)")
    maximum = PercentField(label="Highest allowed (%)")
    locked = forms.BooleanField(required=False, label="Lock it: ignore what learners’ decks and presets name")


@admin_only
def manage_retention(request: HttpRequest) -> HttpResponse:
    site = site_retention()
    form = SiteRetentionForm(request.POST or None, initial=forms.model_to_dict(site))
    if form.is_valid():
        try:
            change_site_retention(**form.cleaned_data)
        except InvalidInput as error:
            form.add_error(error.field, str(error))
        else:
            messages.success(request, "Saved. It applies from each card’s next answer.")
            return redirect("manage-retention")
    examples = [
        (retention, Fsrs6().days_until(Memory(30, 5), retention))
        for retention in sorted({0.8, 0.85, 0.9, 0.95, site.default})
    ]
    return render(request, "manage_retention.html", {"form": form, "site": site, "examples": examples})

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from collection.editing.presets import set_retention_of_presets
from core.basics.errors import InvalidInput
from core.web.form_fields import PercentField
from core.web.requests import user_of


@require_POST
def choose_retention(request: HttpRequest) -> HttpResponse:
    try:
        value = None if "follow" in request.POST else PercentField().clean(request.POST.get("value"))
        set_retention_of_presets(user_of(request), value)
    except (forms.ValidationError, InvalidInput):
        messages.error(request, "Give a target from 70% to 99%.")
    else:
        messages.success(
            request, "Your target is saved. It applies to each card from the next time that you answer it."
        )
    return redirect("retention")

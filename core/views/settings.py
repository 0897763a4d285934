from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from core.accounts import access, services
from core.accounts.forms import CalendarForm, StudyOptionsForm, TokenForm, with_short_help
from core.jobs.queueing import start_job
from core.models import ApiToken, Job, Review, User
from core.views.login import ARRIVED_BY_LINK, knows_password
from core.web.requests import user_of


def settings_page(request: HttpRequest) -> HttpResponse:
    """Show the settings page, or handle the form that the `save` parameter names.

    All forms post to this one URL, so the browser can reload the page after any of them.
    """
    savers = {
        "day": _save_calendar,
        "study": _save_study_options,
        "password": _save_password,
        "token": _create_token,
    }
    return savers.get(request.POST.get("save", ""), _page)(request)


def _page(request: HttpRequest, **overrides: Any) -> HttpResponse:
    user = user_of(request)
    context = {
        "calendar_form": CalendarForm(initial=CalendarForm.initial_for(user)),
        "study_form": StudyOptionsForm(instance=user),
        "password_form": _password_form(request),
        "token_form": TokenForm(user),
        "tokens": ApiToken.objects.owned_by(user).order_by("created_at"),
        "has_imported_history": Review.objects.owned_by(user).filter(key=None).exists(),
        "redate_job": Job.objects.owned_by(user).filter(kind="redate").order_by("pk").last(),
    }
    return render(request, "accounts/settings.html", context | overrides)


def _save_calendar(request: HttpRequest) -> HttpResponse:
    form = CalendarForm(request.POST)
    if not form.is_valid():
        return _page(request, calendar_form=form)
    services.change_settings(user_of(request), **form.cleaned_data, calendar_needs_check=False)
    if "redate" in request.POST:
        start_job(user_of(request), "redate")
    messages.success(request, "Your study day is saved.")
    return redirect("settings")


def _save_study_options(request: HttpRequest) -> HttpResponse:
    form = StudyOptionsForm(request.POST, instance=user_of(request))
    if not form.is_valid():
        return _page(request, study_form=form)
    services.change_settings(user_of(request), **form.cleaned_data)
    messages.success(request, "Your study options are saved.")
    return redirect("settings")


def _save_password(request: HttpRequest) -> HttpResponse:
    form = _password_form(request, request.POST)
    if not form.is_valid():
        return _page(request, password_form=form)
    # A first password replaces none, so the token that `adduser` printed keeps working.
    is_reset = user_of(request).has_usable_password() and not knows_password(request)
    update_session_auth_hash(request, user := access.save_new_password(form, is_reset=is_reset))
    request.session.pop(ARRIVED_BY_LINK, None)
    message = "Your password is saved, and your other devices are logged out."
    if is_reset:
        message += " Your earlier API tokens no longer work."
    elif ApiToken.objects.owned_by(user).exists():
        message += " Your API tokens still work."
    messages.success(request, message)
    return redirect("settings")


def _create_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(user_of(request), request.POST)
    if not form.is_valid():
        return _page(request, token_form=form)
    # The token is shown directly. A redirect would require storing it unhashed in the session.
    return _page(request, new_token=services.create_token(user_of(request), form.cleaned_data["name"]))


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(ApiToken.objects.owned_by(user_of(request)), pk=pk)
    token.delete()
    messages.success(request, f"The token “{token.name}” no longer works.")
    return redirect("settings")


def _password_form(request: HttpRequest, data: Any = None) -> "SetPasswordForm[User]":
    user = user_of(request)
    form = PasswordChangeForm(user, data) if knows_password(request) else SetPasswordForm(user, data)
    for field in form.fields.values():
        field.widget.attrs.pop("autofocus", None)
    return with_short_help(form)

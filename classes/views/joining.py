"""The pages on which a pupil enters a class code and joins."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from classes.people.codes import UNKNOWN_CODE, class_of, find_code, join, join_with_new_account
from classes.people.names import MAX_NAME_LENGTH
from core.accounts.forms import NewAccountForm
from core.basics.errors import UserError
from core.models import Membership, User
from core.views.login import log_in


class CodeForm(forms.Form):
    code = forms.CharField(
        label="Class code",
        max_length=40,
        help_text="Your teacher gives you the code. It has eight letters and digits.",
        widget=forms.TextInput(
            attrs={"autocapitalize": "characters", "autocomplete": "off", "spellcheck": "false"}
        ),
    )


class NameForm(forms.Form):
    name = forms.CharField(
        label="Your name", max_length=MAX_NAME_LENGTH, help_text="This is how your teacher knows you."
    )


class NewPupilForm(NameForm, NewAccountForm):
    field_order = ["name"]

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["username"].help_text = "You log in with it. It cannot have spaces."
        self.fields["username"].widget.attrs.pop("autofocus", None)


@login_not_required
def code_page(request: HttpRequest) -> HttpResponse:
    form = CodeForm(request.GET if "code" in request.GET else None)
    if form.is_valid():
        if code := find_code(form.cleaned_data["code"]):
            return redirect("join-class", str(code))
        form.add_error("code", UNKNOWN_CODE)
    return render(request, "classes/code.html", {"form": form})


@login_not_required
def join_page(request: HttpRequest, secret: str) -> HttpResponse:
    if not (code := find_code(secret)):
        return render(request, "classes/dead_code.html", status=404)
    group, user = class_of(code), request.user if isinstance(request.user, User) else None
    if user and group.memberships.filter(user=user).exists():
        messages.info(request, f"You are in {group} already.")
        return redirect("today")
    form = (NameForm if user else NewPupilForm)(request.POST or None)
    if form.is_valid():
        data = form.cleaned_data
        try:
            if user:
                join(code, user, data["name"])
                messages.success(request, f"You have joined {group}.")
                return redirect("today")
            return log_in(
                request,
                join_with_new_account(
                    code, data["name"], data["username"], data["password1"], data["timezone"]
                ),
            )
        except UserError as error:
            form.add_error(None, str(error))
    has_manager = group.memberships.filter(role=Membership.Role.MANAGER).exists()
    return render(request, "classes/join.html", {"form": form, "group": group, "has_manager": has_manager})

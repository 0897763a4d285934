"""A teacher's pages for letting pupils in and out."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from classes.people import accounts, codes
from classes.people.classes import delete_class, rename_class
from classes.people.names import names_in
from classes.people.rights import is_run_by_teachers, may_admit, pupils_of
from classes.views.access import check_may_admit, class_context, pupil_in, taught_class
from classes.views.classes import ClassForm
from core.accounts.addresses import shared_link
from core.accounts.groups import remove_member
from core.basics.errors import UserError
from core.models import Group, Job
from core.text.plain import counted, fold
from core.web.requests import row_from_query, user_of


class NamesForm(forms.Form):
    names = forms.CharField(
        label="Names, one on each line",
        max_length=100_000,
        widget=forms.Textarea(attrs={"rows": 5}),
        help_text="You can paste them from a spreadsheet. "
        "A name that the class already has gets no second account.",
    )


def pupils_page(request: HttpRequest, group: int) -> HttpResponse:
    """Show the class's code and pupils, or handle the form that the `save` parameter names."""
    shown = taught_class(request, group)
    savers = {
        "code": _make_code,
        "end-code": _end_code,
        "names": _add_pupils,
        "name": _rename,
        "delete": _delete,
    }
    if saver := savers.get(request.POST.get("save", "")):
        check_may_admit(request, shown)
        return saver(request, shown)
    return _page(request, shown)


def _page(request: HttpRequest, group: Group, **overrides: Any) -> HttpResponse:
    admits = may_admit(user_of(request), group)
    pupils, code = (
        sorted(pupils_of(group), key=lambda each: fold(each.shown_name)),
        admits and codes.code_of(group),
    )
    context = class_context(request, group) | {
        "pupils": pupils,
        "may_admit": admits,
        "code": code,
        "link": code and shared_link(request, reverse("join-class", args=[str(code)])),
        "code_page": shared_link(request, reverse("class-code")),
        "has_logins": admits and accounts.has_recent_passwords(group),
        "names_form": NamesForm(),
        "class_form": ClassForm(initial={"name": group.name}),
        "may_change_class": admits and is_run_by_teachers(group),
    }
    return render(request, "classes/pupils.html", context | overrides)


def _make_code(request: HttpRequest, group: Group) -> HttpResponse:
    codes.make_code(group, user_of(request))
    return redirect(request.path)


def _end_code(request: HttpRequest, group: Group) -> HttpResponse:
    codes.end_code(group)
    messages.success(request, "The code and its link no longer work.")
    return redirect(request.path)


def _add_pupils(request: HttpRequest, group: Group) -> HttpResponse:
    if (form := NamesForm(request.POST)).is_valid():
        try:
            names = names_in(form.cleaned_data["names"])
            added = accounts.add_pupils(user_of(request), group, names)
        except UserError as error:
            form.add_error("names", str(error))
        else:
            known = (
                f" The class already had {len(names) - added:,} of these names." if added < len(names) else ""
            )
            messages.success(request, f"You have made {counted(added, 'account')}.{known}")
            return redirect(reverse("class-logins", args=[group.pk]) if added else request.path)
    return _page(request, group, names_form=form)


def _rename(request: HttpRequest, group: Group) -> HttpResponse:
    if not is_run_by_teachers(group):
        raise PermissionDenied
    if (form := ClassForm(request.POST)).is_valid():
        try:
            rename_class(Group.objects.get(pk=group.pk), form.cleaned_data["name"])
            return redirect(request.path)
        except UserError as error:
            form.add_error("name", str(error))
    return _page(request, group, class_form=form)


def _delete(request: HttpRequest, group: Group) -> HttpResponse:
    if not is_run_by_teachers(group):
        raise PermissionDenied
    if "is_sure" not in request.POST:
        return _page(request, group)
    messages.success(request, f"{group} is deleted. Its pupils keep their accounts and their cards.")
    delete_class(group)
    return redirect("classes")


@never_cache
def logins_page(request: HttpRequest, group: int) -> HttpResponse:
    """Show a sheet of logins to print and cut up, for the whole class or for the pupil in the query."""
    check_may_admit(request, shown := taught_class(request, group))
    pupils = sorted(pupils_of(shown), key=lambda each: fold(each.shown_name))
    if only := row_from_query(request, "member", pupils_of(shown)):
        pupils = [only]
    jobs = (
        Job.objects.owned_by(user_of(request))
        .unfinished()
        .filter(kind="set_passwords", arguments__group=shown.pk)
    )
    context = {
        "group": shown,
        "job": jobs.first(),
        "logins": accounts.printable_logins(shown, pupils),
        "link": shared_link(request, reverse("login")),
    }
    return render(request, "classes/logins.html", context)


@require_POST
def reset_password(request: HttpRequest, group: int, pupil: int) -> HttpResponse:
    check_may_admit(request, shown := taught_class(request, group))
    member = pupil_in(shown, pupil)
    try:
        accounts.reset_password(shown, member.user)
    except UserError as error:
        messages.error(request, str(error))
        return redirect("class-pupil", shown.pk, pupil)
    messages.success(request, f"{member.shown_name} has a new password, and is logged out on every device.")
    return redirect(f"{reverse('class-logins', args=[shown.pk])}?member={member.pk}")


@require_POST
def remove(request: HttpRequest, group: int, pupil: int) -> HttpResponse:
    check_may_admit(request, shown := taught_class(request, group))
    member = pupil_in(shown, pupil)
    remove_member(shown, member.user)
    still_open = " The class code would let them in again until you end it." if codes.code_of(shown) else ""
    messages.success(
        request, f"{member.shown_name} is no longer in the class, and keeps their cards.{still_open}"
    )
    return redirect("class-pupils", shown.pk)

"""The list of a user's classes, and what a pupil can do there."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from classes.choices import deleted_cards, open_conflicts, restore_deleted_cards
from classes.delivery.waiting import is_waiting_for_first_cards
from classes.models import TEACHING_ROLES, ClassAccount, Share
from classes.people.accounts import has_printed_password
from classes.people.classes import create_class
from classes.people.codes import make_code
from classes.people.rights import classes_taught_by, is_run_by_teachers, may_make_classes, own_classes
from classes.views.access import attended_class
from core.accounts.groups import learner_memberships, remove_member
from core.basics.errors import InvalidInput
from core.models import Group, Membership, User
from core.web.requests import user_of


class ClassForm(forms.Form):
    name = forms.CharField(label="Name of the class", max_length=150, help_text="For example “Spanish 7b”.")


def classes_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = ClassForm(request.POST if "name" in request.POST else None)
    if form.is_bound and not may_make_classes(user):
        raise PermissionDenied
    if form.is_valid():
        try:
            make_code(group := create_class(form.cleaned_data["name"], user), user)
            return redirect("class", group.pk)
        except InvalidInput as error:
            form.add_error(error.field, str(error))
    has_shared = Share.objects.filter(group=OuterRef("pk"), teacher=user)
    context = {
        "form": form,
        "taught": classes_taught_by(user).filter(Q(pk__in=own_classes(user)) | Q(Exists(has_shared))),
        "attended": [_as_pupil(user, each.group) for each in _attended(user).order_by("group__name")],
        "conflicts": open_conflicts(user).count(),
        "has_printed_password": has_printed_password(user),
    }
    return render(request, "classes/list.html", context)


def waiting_fragment(request: HttpRequest) -> HttpResponse:
    """Today polls this while a pupil's first cards are on their way, and is reloaded when they have come."""
    if is_waiting_for_first_cards(user_of(request)):
        return render(request, "classes/waiting.html")
    return HttpResponseClientRefresh()


@require_POST
def leave(request: HttpRequest, group: int) -> HttpResponse:
    left = attended_class(request, group)
    if is_run_by_teachers(left):
        remove_member(left, user_of(request))
        messages.success(request, f"You have left {left}. You keep your cards and your progress.")
    else:
        messages.error(request, "Only a teacher or an admin can take you out of this group.")
    return redirect("classes")


@require_POST
def restore_cards(request: HttpRequest, group: int) -> HttpResponse:
    restore_deleted_cards(user_of(request), attended_class(request, group))
    messages.success(request, "The class’s cards are on their way back to you.")
    return redirect("classes")


def _attended(user: User) -> QuerySet[Membership]:
    return learner_memberships().filter(user=user).select_related("group")


def _as_pupil(user: User, group: Group) -> dict[str, object]:
    staff = list(group.memberships.filter(role__in=TEACHING_ROLES).select_related("user").order_by("pk"))
    return {
        "group": group,
        "teachers": [each.shown_name for each in staff if each.role == Membership.Role.TEACHER],
        "managers": [each.shown_name for each in staff if each.role == Membership.Role.MANAGER],
        "shares": Share.objects.received_by(user).filter(group=group).order_by("pk"),
        "deleted_cards": deleted_cards(user, group).count(),
        "is_class_account": ClassAccount.objects.filter(user=user, group=group).exists(),
        "may_leave": is_run_by_teachers(group),
    }

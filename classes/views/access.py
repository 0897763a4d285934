"""Looks up the class or share that a route names. For anyone who may not use it, it does not exist."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from classes.mistakes import inbox
from classes.models import Share
from classes.people.rights import classes_taught_by, may_admit, pupils_of
from core.models import Group, Membership, User
from core.web.requests import user_of


def taught_class(request: HttpRequest, pk: int) -> Group:
    return get_object_or_404(classes_taught_by(user_of(request)), pk=pk)


def pupil_in(group: Group, user_id: int) -> Membership:
    return get_object_or_404(pupils_of(group), user=get_object_or_404(User, pk=user_id))


def attended_class(request: HttpRequest, pk: int) -> Group:
    return pupil_in(get_object_or_404(Group, pk=pk), user_of(request).pk).group


def check_may_admit(request: HttpRequest, group: Group) -> None:
    if not may_admit(user_of(request), group):
        raise PermissionDenied


def own_share(request: HttpRequest, pk: int) -> Share:
    return get_object_or_404(
        Share.objects.owned_by(user_of(request)).select_related("teacher", "group", "deck"), pk=pk
    )


def own_shares(request: HttpRequest, group: Group) -> list[Share]:
    return list(
        Share.objects.owned_by(user_of(request))
        .filter(group=group)
        .select_related("teacher", "group")
        .order_by("pk")
    )


def class_context(request: HttpRequest, group: Group) -> dict[str, Any]:
    """Return what the heading and the tabs of a class's pages need."""
    waiting = inbox(user_of(request), group).filter(is_done=False).count()
    return {"group": group, "inbox_label": f"Inbox ({waiting})" if waiting else "Inbox"}

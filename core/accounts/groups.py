"""Looks up and changes the members of groups."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from core.models import Group, Membership, User
from core.writes.writer import writing


def learner_memberships() -> QuerySet[Membership]:
    return Membership.objects.filter(role=Membership.Role.LEARNER)


def managed_groups(actor: User) -> QuerySet[Group]:
    groups = Group.objects.order_by("name")
    if actor.is_admin:
        return groups
    return groups.filter(memberships__user=actor, memberships__role=Membership.Role.MANAGER)


def manages_something(actor: User) -> bool:
    return actor.is_admin or managed_groups(actor).exists()


def check_manages_something(actor: User) -> None:
    if not manages_something(actor):
        raise PermissionDenied


def add_member(group: Group, user: User, role: str = Membership.Role.LEARNER, **columns: str) -> Membership:
    """Add the user to the group, or change their role in it.

    This counts as a change of the user's settings, because the group's desired retention may apply to them.
    """
    with writing(user) as writer:
        membership, _ = group.memberships.update_or_create(user=user, defaults={"role": role, **columns})
        writer.mark_settings_changed()
        import_string(settings.AFTER_JOINING_GROUP)(user)
    return membership


def remove_member(group: Group, user: User) -> None:
    with writing(user) as writer:
        group.memberships.filter(user=user).delete()
        writer.mark_settings_changed()

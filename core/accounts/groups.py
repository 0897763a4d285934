"""Who learns in a group, and who manages it."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from core.models import Group, Membership, User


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

"""Says who may do what in a class.

Teachers, managers and admins can hand out decks. Letting people in and out is for teachers and admins, and
for a manager only if an admin lets them make classes.
"""

from django.db.models import QuerySet

from classes.models import TEACHING_ROLES
from core.accounts.groups import learner_memberships
from core.models import Group, Membership, User
from scheduling.models import RetentionRule


def may_make_classes(user: User) -> bool:
    return user.is_admin or user.may_make_classes


def classes_taught_by(user: User) -> QuerySet[Group]:
    """Return the classes to which the user may hand out decks. For an admin these are all groups."""
    return Group.objects.order_by("name") if user.is_admin else own_classes(user)


def own_classes(user: User) -> QuerySet[Group]:
    """Return the groups in which the user is a teacher or a manager."""
    return Group.objects.filter(memberships__user=user, memberships__role__in=TEACHING_ROLES).order_by("name")


def may_admit(user: User, group: Group) -> bool:
    """Return whether the user may let pupils into the class, reset their passwords and remove them."""
    roles = TEACHING_ROLES if user.may_make_classes else [Membership.Role.TEACHER]
    return user.is_active and (user.is_admin or group.memberships.filter(user=user, role__in=roles).exists())


def pupils_of(group: Group) -> QuerySet[Membership]:
    return learner_memberships().filter(group=group, user__is_active=True).select_related("user")


def is_run_by_teachers(group: Group) -> bool:
    """Return whether pupils may leave the class, and its teachers may rename or delete it.

    Otherwise a pupil could avoid a target or a manager that an admin has given the group.
    """
    roles = set(group.memberships.values_list("role", flat=True).distinct())
    return (
        Membership.Role.TEACHER in roles
        and Membership.Role.MANAGER not in roles
        and not RetentionRule.objects.filter(group=group).exists()
    )

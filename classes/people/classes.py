"""Makes, renames and deletes classes."""

from django.db import IntegrityError, transaction

from classes.people.rights import pupils_of
from core.accounts.groups import add_member
from core.basics.errors import InvalidInput, UserError
from core.models import Group, Membership, User
from core.writes.writer import record_admin_change

MAX_PUPILS = 500


@transaction.atomic
def create_class(name: str, teacher: User | None) -> Group:
    rename_class(group := Group(), name)
    if teacher:
        add_member(group, teacher, Membership.Role.TEACHER)
    return group


def rename_class(group: Group, name: str) -> None:
    group.name = " ".join(name.split())
    try:
        with transaction.atomic():
            group.save()
    except IntegrityError:
        raise InvalidInput(
            "name", "This site already has a class with that name. Add the subject or the year."
        ) from None


@transaction.atomic
def delete_class(group: Group) -> None:
    """Delete the class. Its pupils keep their accounts and their cards."""
    members = list(group.memberships.values_list("user", flat=True))
    group.delete()
    record_admin_change(User.objects.filter(pk__in=members))


def check_has_room(group: Group, more_pupils: int) -> None:
    if pupils_of(group).count() + more_pupils > MAX_PUPILS:
        raise UserError(f"A class can have {MAX_PUPILS} pupils at most.")

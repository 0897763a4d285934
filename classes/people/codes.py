"""The code with which pupils join a class. The link and the QR code contain the same code."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from classes.models import ClassAccount, ClassCode
from classes.people.classes import MAX_PUPILS, check_has_room
from classes.people.rights import may_admit
from core.accounts.groups import add_member
from core.accounts.joining import open_invitations, use_invitation
from core.accounts.services import create_user
from core.basics.errors import UserError
from core.models import Group, Invitation, User
from core.writes.writer import writing

LIFETIME = timedelta(days=14)
# Characters that are easily confused are left out, and so are vowels, so that no code spells a word.
_ALPHABET = "BCDFGHJKMNPQRSTVWXZ23456789"
_LENGTH = 8
UNKNOWN_CODE = "No class has this code. Check it, or ask your teacher for a new one."


@transaction.atomic
def make_code(group: Group, teacher: User) -> ClassCode:
    """Give the class a new code, which ends the earlier one."""
    end_code(group)
    invitation = Invitation.objects.create(
        digest=secrets.token_hex(32),  # No secret has this digest, so only the code opens the invitation.
        group=group,
        places=MAX_PUPILS,
        made_by=teacher,
        expires_at=timezone.now() + LIFETIME,
    )
    code = "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))
    return ClassCode.objects.create(invitation=invitation, code=code)


def end_code(group: Group) -> None:
    Invitation.objects.filter(group=group, pk__in=ClassCode.objects.values("invitation")).delete()


def code_of(group: Group) -> ClassCode | None:
    return _working(ClassCode.objects.filter(invitation__group=group))


def find_code(typed: str) -> ClassCode | None:
    """Find a code as people type it, in any case and with or without spaces and dashes."""
    return _working(ClassCode.objects.filter(code="".join(filter(str.isalnum, typed)).upper()))


def class_of(code: ClassCode) -> Group:
    assert code.invitation.group is not None
    return code.invitation.group


@transaction.atomic
def join(code: ClassCode, user: User, name: str) -> None:
    group = class_of(code)
    if group.memberships.filter(user=user).exists():
        return
    if not use_invitation(code.invitation):
        raise UserError(UNKNOWN_CODE)
    check_has_room(group, 1)
    add_member(group, user, name=name)


def join_with_new_account(code: ClassCode, name: str, username: str, password: str, zone: str) -> User:
    # Hashing the password is slow, so the account is made before the transaction that holds SQLite's lock.
    check_has_room(class_of(code), 1)
    user = create_user(username, password=password, zone=zone)
    try:
        with transaction.atomic():
            join(code, user, name)
            ClassAccount.objects.create(user=user, group=class_of(code))
    except UserError:
        with writing(user) as writer:
            writer.erase(User.objects.filter(pk=user.pk))
        raise
    return user


def _working(codes: QuerySet[ClassCode]) -> ClassCode | None:
    """Return the code, unless it has expired or its maker may no longer let pupils in."""
    codes = codes.filter(invitation__in=open_invitations())
    code = codes.select_related("invitation__group", "invitation__made_by").first()
    return (
        code
        if code and code.invitation.made_by and may_admit(code.invitation.made_by, class_of(code))
        else None
    )

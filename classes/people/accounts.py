"""Makes accounts for the pupils of a class, and gives them the passwords that the teacher prints."""

import secrets
from collections import Counter
from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from classes.bases import came_from_a_teacher
from classes.models import TEACHING_ROLES, ClassAccount
from classes.people.classes import check_has_room
from classes.people.names import unused_username
from classes.people.rights import may_make_classes, pupils_of
from collection.editing.sample import is_sample_note
from core.accounts.access import end_access
from core.accounts.groups import add_member
from core.accounts.services import create_user, digest
from core.basics.errors import Conflict
from core.jobs.queueing import start_job
from core.jobs.running import JobRun
from core.models import Card, Group, Membership, Note, User
from core.models.lookups import id_in
from core.text.plain import fold
from core.writes.writer import writing

PRINTABLE_FOR = timedelta(days=7)
# A phone needs no change of keyboard for these, and without vowels no password spells a word.
_LETTERS, _PASSWORD_LENGTH = "bcdfghjkmnpqrstvwxz", 10


class Login(NamedTuple):
    name: str
    username: str
    password: str


def add_pupils(teacher: User, group: Group, names: list[str]) -> int:
    """Make an account for each name that the class does not have yet, and return how many were made.

    A job sets the passwords, because hashing each takes a good part of a second.
    """
    known, wanted = Counter(fold(pupil.shown_name) for pupil in pupils_of(group)), []
    for name in names:
        known[fold(name)] -= 1
        if known[fold(name)] < 0:
            wanted.append(name)
    check_has_room(group, len(wanted))
    for name in wanted:
        with transaction.atomic():
            user = create_user(
                unused_username(name),
                password=None,
                zone=teacher.timezone,
                rollover_hour=teacher.rollover_hour,
            )
            add_member(group, user, name=name)
            ClassAccount.objects.create(user=user, group=group, **_new_seed())
    if _waiting_for_password(group.pk).exists():
        start_job(teacher, "set_passwords", group=group.pk)
    return len(wanted)


def set_passwords(run: JobRun) -> dict[str, Any]:
    accounts = list(_waiting_for_password(run.arguments["group"]))
    for number, account in enumerate(accounts):
        run.report(number / len(accounts), "Making passwords", must_finish=True)
        hashed = make_password(_password(account.password_seed))
        with writing(account.user) as writer:
            if not writer.user.has_usable_password():  # Someone may have given it a password meanwhile.
                writer.assign(writer.user, password=hashed)
                ClassAccount.objects.filter(pk=account.pk).update(hash_digest=digest(hashed))
    return {"accounts": len(accounts)}


def why_not_resettable(group: Group, pupil: User) -> str | None:
    """Return why only an admin may give this pupil a new password, or None if their teacher may."""
    if not ClassAccount.objects.filter(group=group, user=pupil).exists():
        return "This account was not made for this class."
    if may_make_classes(pupil) or pupil.memberships.filter(role__in=TEACHING_ROLES).exists():
        return "This account has more rights than a pupil has."
    if _has_own_cards(pupil):
        return "This pupil has cards of their own, and a new password would let you read them."
    return None


def reset_password(group: Group, pupil: User) -> None:
    """Give the pupil a new password, which `printable_logins` shows, and log them out everywhere."""
    seed = _new_seed()
    hashed = make_password(_password(seed["password_seed"]))
    with writing(pupil) as writer:
        if reason := why_not_resettable(group, writer.user):
            raise Conflict(f"{reason} An admin can reset its password.")
        end_access(pupil)
        writer.assign(writer.user, password=hashed)
        ClassAccount.objects.filter(user=pupil).update(**seed, hash_digest=digest(hashed))


def printable_logins(group: Group, pupils: list[Membership]) -> list[Login]:
    """Return the logins of those pupils whose password was made lately, and has not been changed since."""
    accounts = {account.user_id: account for account in _with_recent_password(group)}
    return [
        Login(pupil.shown_name, pupil.user.username, _password(account.password_seed))
        for pupil in pupils
        if (account := accounts.get(pupil.user_id))
        and account.hash_digest == digest(pupil.user.password)
        and why_not_resettable(group, pupil.user) is None
    ]


def has_recent_passwords(group: Group) -> bool:
    return _with_recent_password(group).exists()


def has_printed_password(user: User) -> bool:
    return ClassAccount.objects.filter(user=user, hash_digest=digest(user.password)).exists()


def forget_old_seeds() -> None:
    old = ClassAccount.objects.filter(seeded_at__lte=timezone.now() - PRINTABLE_FOR)
    old.update(password_seed="", seeded_at=None)


def _has_own_cards(pupil: User) -> bool:
    """Deleted notes count, because they can be restored. So does imported history without notes."""
    notes = Note.objects.owned_by(pupil)
    others = [pk for pk, bases in notes.values_list("pk", "last_imported") if not came_from_a_teacher(bases)]
    fields = notes.filter(id_in("pk", others)).values_list("fields", flat=True).iterator(chunk_size=20)
    imported = Card.objects.owned_by(pupil).filter(imported_by__isnull=False)
    return imported.exists() or not all(map(is_sample_note, fields))


def _with_recent_password(group: Group) -> QuerySet[ClassAccount]:
    return ClassAccount.objects.filter(group=group, seeded_at__gt=timezone.now() - PRINTABLE_FOR)


def _waiting_for_password(group_id: int) -> QuerySet[ClassAccount]:
    accounts = ClassAccount.objects.filter(group=group_id, hash_digest="", user__is_active=True)
    return accounts.exclude(password_seed="").select_related("user").order_by("pk")


def _new_seed() -> dict[str, Any]:
    return {"password_seed": secrets.token_hex(16), "seeded_at": timezone.now()}


def _password(seed: str) -> str:
    number = int.from_bytes(salted_hmac("class password", seed, algorithm="sha256").digest())
    base = len(_LETTERS)
    return "".join(_LETTERS[number // base**place % base] for place in range(_PASSWORD_LENGTH))

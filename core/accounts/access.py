"""Ends a user's access, and makes the changes to an account after which earlier access must end."""

from django.contrib.auth.forms import AdminPasswordChangeForm, SetPasswordForm
from django.db import transaction

from core.basics.errors import Conflict
from core.models import ApiToken, Invitation, LoginLink, User
from core.writes.writer import writing


def end_access(user: User, *, keep_issued: bool = False) -> None:
    """End the user's logins, their media URLs and the links into their account.

    Unless `keep_issued` is set, this also ends what they issued: their API tokens, and the invitations and
    password links that they made for others.
    """
    with writing(user) as writer:
        writer.assign(writer.user, login_generation=writer.user.login_generation + 1)
        LoginLink.objects.filter(user=user).delete()
        if not keep_issued:
            ApiToken.objects.owned_by(user).delete()
            _withdraw_links_made_by(user)
    user.login_generation = writer.user.login_generation


@transaction.atomic
def save_new_password(
    form: "SetPasswordForm[User] | AdminPasswordChangeForm[User]", *, is_reset: bool
) -> User:
    """Save the form's password, and end the access that was given before.

    A reset replaces a password without asking for it. Someone else may have had the account until then, so a
    reset ends API tokens too.
    """
    user = form.save(commit=False)  # The form would write all columns, which may be outdated.
    end_access(user, keep_issued=not is_reset)
    user.save(update_fields=["password"])
    return user


def change_status(user: User, **status: bool) -> None:
    """Set `is_active`, `is_admin` or both. Raise `Conflict` if that would remove the last admin."""
    with writing(user) as writer:
        changed = {name: value for name, value in status.items() if getattr(writer.user, name) != value}
        if False in changed.values():
            check_not_last_admin(user)
        writer.assign(writer.user, **changed)
        # Activating ends access too, because release 0.1.0 did not end it when it deactivated an account.
        if "is_active" in changed:
            end_access(user)
        if changed.get("is_admin") is False:
            _withdraw_links_made_by(user)
    user.refresh_from_db(fields=list(status))


def check_not_last_admin(user: User) -> None:
    """Raise `Conflict` if the user is the only active admin.

    The admins stay locked until the caller's transaction ends, so two cannot remove each other at once.
    """
    with writing(user):
        admins = User.objects.filter(is_admin=True, is_active=True).order_by("pk")
        if list(admins.select_for_update(no_key=True)) == [user]:
            raise Conflict(f"{user} is the only admin. Make someone else an admin first.")


def _withdraw_links_made_by(user: User) -> None:
    for model in (LoginLink, Invitation):
        model.objects.filter(made_by=user).delete()

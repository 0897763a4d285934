"""Single-use links that create the first admin, log a user in without a password, or reset a password."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from core.accounts.addresses import url_for_commands
from core.accounts.services import digest
from core.models import Invitation, LoginLink, User

LIFETIME = timedelta(days=7)


def setup_url() -> str:
    return url_for_commands() + _new_path(None, "setup")


def login_url(user: User) -> str:
    return url_for_commands() + _new_path(user, "login-link")


def reset_path(user: User) -> str:
    """Replace the user's links with a new password reset link, and return its URL path.

    The link is used up when its form is submitted, not when it is opened, because chat programs open links to
    preview them.
    """
    LoginLink.objects.filter(user=user).delete()
    return _new_path(user, "reset-password")


def find_user_link(secret: str) -> LoginLink | None:
    return _unexpired(secret).filter(user__is_active=True).select_related("user").first()


def setup_link(secret: str) -> QuerySet[LoginLink]:
    """Return a queryset with the setup link for this secret, or an empty one if the site has any admin."""
    links = _unexpired(secret).filter(user=None)
    return links.none() if User.objects.filter(is_admin=True).exists() else links


def use_login_link(secret: str) -> User | None:
    link = find_user_link(secret)
    # If two requests use the link concurrently, only the one that deletes the row logs in.
    return link.user if link and link.delete()[0] else None


def delete_expired() -> None:
    for model in (LoginLink, Invitation):
        model.objects.filter(expires_at__lt=timezone.now()).delete()


def _unexpired(secret: str) -> QuerySet[LoginLink]:
    return LoginLink.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())


def _new_path(user: User | None, route: str) -> str:
    secret = secrets.token_urlsafe(24)
    LoginLink.objects.create(user=user, digest=digest(secret), expires_at=timezone.now() + LIFETIME)
    return reverse(route, args=[secret])

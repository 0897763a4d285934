"""Single-use links that create the first admin, log a user in without a password, or reset a password."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from core.accounts.addresses import url_for_commands
from core.accounts.services import digest
from core.basics.errors import UserError
from core.models import Invitation, LoginLink, User

LIFETIME = timedelta(days=7)


# These two write their paths out. `reverse` would import every view, and make `adduser` three times as slow.
def setup_url() -> str:
    return f"{url_for_commands()}/setup/{_new_link(None)}/"


def login_url(user: User) -> str:
    if not user.is_active:
        raise UserError(f"{user} is deactivated. An admin can activate the account under Manage → People.")
    return f"{url_for_commands()}/login/{_new_link(user)}/"


@transaction.atomic
def create_reset_link(user: User, admin: User) -> str:
    """Replace the user's links with a password link, and return the key that `reset_path` takes.

    The link's secret is derived from the key, so the admin's page can show it again without it being stored.
    """
    key = secrets.token_urlsafe(24)
    LoginLink.objects.filter(user=user).delete()
    _new_link(user, derived_secret("password link", admin, key), made_by=admin)
    return key


def reset_path(user: User, admin: User, key: str) -> str | None:
    """Return the URL path of a password link that this admin made, or None if it no longer works."""
    secret = derived_secret("password link", admin, key)
    return reverse("reset-password", args=[secret]) if _unexpired(secret).filter(user=user).exists() else None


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


def _new_link(user: User | None, secret: str = "", made_by: User | None = None) -> str:
    """Store a link and return its secret, which is random unless one is given."""
    secret = secret or secrets.token_urlsafe(24)
    LoginLink.objects.create(
        user=user, digest=digest(secret), made_by=made_by, expires_at=timezone.now() + LIFETIME
    )
    return secret


def derived_secret(purpose: str, admin: User, key: str) -> str:
    """Return a link's secret. With the key, the admin's page can show the link again after a reload."""
    return salted_hmac(purpose, f"{admin.pk}:{key}", algorithm="sha256").hexdigest()[:32]

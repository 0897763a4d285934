import hashlib
import secrets
from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpRequest

from core.basics.errors import UserError
from core.models import ApiToken, LoginLink, User
from core.models.users import USERNAME_TAKEN, fold_username, zone_names
from core.writes.writer import writing

_CHOICE_FLAGS = {"timezone": "chose_timezone", "rollover_hour": "chose_rollover"}
_MAX_AXES_USERNAME = 255  # This is the length of its column. Folding can make a name longer.


def digest(secret: str) -> str:
    """Return the SHA-256 digest of a secret.

    The secrets are long and random, so a fast hash protects them as well as a slow password hash would.
    """
    return hashlib.sha256(secret.encode()).hexdigest()


def machine_zone() -> str:
    """Return the time zone of the machine that runs the site, or UTC if it has no known name."""
    return str(settings.MACHINE_ZONE) if settings.MACHINE_ZONE in zone_names() else "UTC"


def create_user(
    name: str,
    *,
    password: str | None,
    is_admin: bool = False,
    zone: str | None = None,
    rollover_hour: int | None = None,
) -> User:
    if rollover_hour is not None and not 0 <= rollover_hour <= 23:
        raise UserError("The day must start at an hour from 0 to 23.")
    name = User.normalize_username(name)
    user = User(username=name, is_admin=is_admin, timezone=zone or machine_zone(), chose_timezone=bool(zone))
    if rollover_hour is not None:
        user.rollover_hour, user.chose_rollover = rollover_hour, True
    user.set_password(password)
    try:
        user.full_clean()
        if password is not None:
            validate_password(password, user)
        with transaction.atomic():
            user.save()
    except ValidationError as error:
        raise UserError(error.messages[0]) from None
    except IntegrityError:  # Another request took the name after it was checked.
        raise UserError(USERNAME_TAKEN) from None
    if is_admin:
        LoginLink.objects.filter(user=None).delete()  # These links would create a first admin.
    return user


def change_settings(user: User, **columns: Any) -> None:
    columns |= {flag: True for column, flag in _CHOICE_FLAGS.items() if column in columns}
    with writing(user) as writer:
        writer.assign(writer.user, **columns)
    user.refresh_from_db(fields=list(columns))


def create_token(user: User, name: str) -> str:
    """Create an API token and return its secret, which is not stored and so cannot be shown again."""
    secret = f"srs_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(owner=user, name=name, digest=digest(secret))
    return secret


def user_with_token(secret: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=digest(secret), owner__is_active=True)
    token = tokens.select_related("owner__active_parameters").first()
    return token.owner if token else None


def attempted_username(request: HttpRequest, credentials: Mapping[str, str] | None) -> str:
    """Return the username under which django-axes counts failed logins.

    Logging in ignores the case of the name, so the count must ignore it too.
    """
    return fold_username((credentials or request.POST).get("username", ""))[:_MAX_AXES_USERNAME]


def client_address(request: HttpRequest) -> str | None:
    """Return the client's IP address, or None if it is not valid.

    Behind a proxy, only the last address in X-Forwarded-For is trusted. The proxy adds that one, whereas the
    client can forge the earlier ones.
    """
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_PROXY else ""
    try:
        return str(ip_address(forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", "")))
    except ValueError:
        return None

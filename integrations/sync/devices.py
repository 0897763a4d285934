"""Logs Anki's apps in, and finds the device that a key belongs to."""

import secrets

from axes.handlers.proxy import AxesProxyHandler
from django.contrib.auth import authenticate, user_logged_in
from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest

from core.accounts.services import digest
from core.models import ApiToken, User
from core.text.plain import plain_line
from integrations.sync.models import Device
from integrations.sync.wire.errors import WrongLogin

MAX_DEVICES = 50
_PLATFORMS = {"android": "Android", "ios": "iOS", "linux": "Linux", "macos": "macOS", "windows": "Windows"}


def active_devices() -> QuerySet[Device]:
    return Device.objects.filter(login_generation=F("owner__login_generation"), owner__is_active=True)


def devices_of(user: User) -> QuerySet[Device]:
    """Return the devices whose keys work, with the most recently used first."""
    return active_devices().filter(owner=user).order_by(Coalesce("synced_at", "created_at").desc(), "-pk")


def device_with_key(key: str) -> Device:
    if (device := active_devices().select_related("owner").filter(digest=digest(key)).first()) is None:
        raise WrongLogin("This key is unknown or was revoked.")
    return device


def log_in(request: HttpRequest, name: str, secret: str, client: str) -> str:
    """Check a password or an API token, and return a new key. Failures count as on the login page."""
    user = User.objects.named(name)
    token = ApiToken.objects.filter(digest=digest(secret), owner=user, owner__is_active=True).first()
    if not (token and AxesProxyHandler.is_allowed(request, {"username": name})):
        user = authenticate(request, username=name, password=secret)
    if user is None:
        raise WrongLogin("The name or the password is wrong.")
    user_logged_in.send(User, request=request, user=user)  # This also resets the count of failures.
    kept = list(devices_of(user).values_list("pk", flat=True)[: MAX_DEVICES - 1])
    Device.objects.owned_by(user).exclude(pk__in=kept).delete()
    key = secrets.token_urlsafe(32)
    Device.objects.create(
        owner=user,
        name=_name_of(client),
        digest=digest(key),
        login_generation=user.login_generation,
        token=token,
    )
    return key


def _name_of(client: str) -> str:
    """Turn "26.09.3,29bb700b,linux" into "Anki 26.09.3 on Linux"."""
    version, *_, platform = plain_line(f"{client},").split(",")[:3]
    name = f"Anki {version[:30]}".strip()
    return f"{name} on {_PLATFORMS.get(platform, platform[:30])}" if platform else name

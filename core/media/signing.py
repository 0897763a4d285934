"""Signs media URLs.

A sandboxed frame sends no cookies, so its URLs contain a signed token that identifies the user.
"""

from django.core import signing
from django.urls import reverse

from core.basics.days import DAY_MS
from core.models import User

_VALID_DAYS = 7
_SALT = "media"


def media_token(user: User, now_ms: int) -> str:
    """Return the user's media token. It changes only once a day, so that browsers can cache media files."""
    return signing.Signer(salt=_SALT, sep=".").sign(f"{user.pk}-{now_ms // DAY_MS}")


def token_owner_id(token: str, now_ms: int) -> int | None:
    try:
        user_id, issued = map(int, signing.Signer(salt=_SALT, sep=".").unsign(token).split("-"))
    except signing.BadSignature:
        return None
    return user_id if now_ms // DAY_MS - issued <= _VALID_DAYS else None


def media_path(user: User, now_ms: int) -> str:
    """Return the prefix of the user's media URLs. Appending a file name gives that file's URL."""
    return reverse("media", args=[media_token(user, now_ms), "_"]).removesuffix("_")

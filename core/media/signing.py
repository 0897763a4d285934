"""Signs media URLs.

A sandboxed frame sends no cookies, so its URLs contain a signed token that identifies the user.
"""

from django.core import signing
from django.db.models import QuerySet
from django.urls import reverse

from core.basics.days import DAY_MS
from core.models import MediaFile, User

_VALID_DAYS = 7
_SALT = "media"


def media_token(user: User, now_ms: int) -> str:
    """Return the user's media token. It changes only once a day, so that browsers can cache media files."""
    return signing.Signer(salt=_SALT, sep=".").sign(f"{user.pk}-{now_ms // DAY_MS}-{user.login_generation}")


def media_opened_by(token: str, now_ms: int) -> QuerySet[MediaFile]:
    """Return the files of the token's user, or none if the token is forged, too old or of an ended login."""
    try:
        user_id, issued, *rest = map(int, signing.Signer(salt=_SALT, sep=".").unsign(token).split("-"))
    except signing.BadSignature:
        return MediaFile.objects.none()
    if now_ms // DAY_MS - issued > _VALID_DAYS:
        return MediaFile.objects.none()
    generation = rest[0] if rest else 0  # The tokens of release 0.1.0 have no generation.
    return MediaFile.objects.filter(owner=user_id, owner__is_active=True, owner__login_generation=generation)


def media_path(user: User, now_ms: int) -> str:
    """Return the prefix of the user's media URLs. Appending a file name gives that file's URL."""
    return reverse("media", args=[media_token(user, now_ms), "_"]).removesuffix("_")

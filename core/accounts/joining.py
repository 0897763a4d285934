"""Lets people create their own account, either by invitation or through open sign-up."""

import secrets
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network

from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils import timezone

from core.accounts.groups import add_member
from core.accounts.links import LIFETIME, derived_secret
from core.accounts.services import digest
from core.models import Group, Invitation, SignUp, SiteAccess, User

SIGN_UPS_PER_ADDRESS, SIGN_UPS_PER_SITE = 10, 100
SIGN_UP_WINDOW = timedelta(hours=1)


def sign_up_is_open() -> bool:
    return SiteAccess.objects.filter(sign_up_is_open=True).exists()


def set_sign_up(*, is_open: bool) -> None:
    SiteAccess.objects.update_or_create({"sign_up_is_open": is_open}, pk=1)


def use_sign_up(address: str | None) -> bool:
    """Count one open sign-up from this IP address, and return whether the rate limit allows it.

    Call this in the transaction that creates the account. The lock makes concurrent requests count in turn.
    """
    SiteAccess.objects.select_for_update().first()
    forget_old_sign_ups()
    if address and ":" in address:
        address = _ipv6_origin(address)
    from_here = SignUp.objects.filter(address=address or "")
    if from_here.count() >= SIGN_UPS_PER_ADDRESS or SignUp.objects.count() >= SIGN_UPS_PER_SITE:
        return False
    SignUp.objects.create(address=address or "")
    return True


def forget_old_sign_ups() -> None:
    SignUp.objects.filter(made_at__lte=timezone.now() - SIGN_UP_WINDOW).delete()


def _ipv6_origin(address: str) -> str:
    """Return the address's /64 network, because one device can use any address in it."""
    parsed = IPv6Address(address)
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))


def create_invitation(group: Group | None, places: int, made_by: User) -> str:
    """Create an invitation for `places` people, and return the key that `invitation_path` takes."""
    key = secrets.token_urlsafe(24)
    Invitation.objects.create(
        digest=digest(derived_secret("invitation", made_by, key)),
        group=group,
        places=places,
        made_by=made_by,
        expires_at=timezone.now() + LIFETIME,
    )
    return key


def invitation_path(admin: User, key: str) -> str | None:
    """Return the URL path of an invitation that this admin made, or None if it no longer works."""
    secret = derived_secret("invitation", admin, key)
    return reverse("invitation", args=[secret]) if invitation_with(secret) else None


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(places__gt=0, expires_at__gt=timezone.now()).select_related("group")


def invitation_with(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest(secret)).first()


def use_invitation(invitation: Invitation) -> bool:
    """Use up one of the invitation's places, and return whether one was left.

    The check and the update are one statement, so two concurrent requests cannot both get the last place.
    """
    return bool(open_invitations().filter(pk=invitation.pk).update(places=F("places") - 1))


def enrol(user: User, invitation: Invitation | None) -> None:
    if invitation and invitation.group and not invitation.group.memberships.filter(user=user).exists():
        add_member(invitation.group, user)

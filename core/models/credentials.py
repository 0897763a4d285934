"""API tokens, login links and invitations. Only the SHA-256 digests of their secrets are stored."""

from django.db import models

from core.models.base import Owned, OwnedQuerySet
from core.models.users import Group, User


class ApiToken(Owned):
    HOLDS_SECRETS = True  # The export of an account leaves such tables out.

    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OwnedQuerySet["ApiToken"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="token_owner")]


class LoginLink(models.Model):
    """A single-use link that logs a user in or resets their password.

    A link without a user creates the first admin.
    """

    HOLDS_SECRETS = True

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    made_by = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Link for {self.user or 'the first admin'}"


class Invitation(models.Model):
    """A link with which a limited number of people can create an account."""

    HOLDS_SECRETS = True

    digest = models.CharField(max_length=64, unique=True)
    group = models.ForeignKey(Group, models.CASCADE, null=True, blank=True, related_name="+")
    places = models.PositiveSmallIntegerField(help_text="How many more people may use the invitation.")
    made_by = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation to {self.group or 'the site'}"

from django.db import models

from core.models.base import Owned, OwnedQuerySet

KEPT_DAYS = 30


class Change(Owned):
    """Something that a learner did to cards, notes or decks, and can undo for `KEPT_DAYS`."""

    label = models.TextField(blank=True, help_text="What was done, in words. Empty until it is all done.")
    count = models.PositiveIntegerField(default=0, help_text="Of the cards or notes that it changed.")
    is_deletion = models.BooleanField(default=False)
    key = models.UUIDField(null=True, help_text="Chosen by the client, so that a retry counts once.")
    created_ms = models.BigIntegerField()
    is_kept = models.BooleanField(default=False, help_text="Beyond `KEPT_DAYS`: a plan’s, or an admin’s.")
    undone = models.BooleanField(default=False)

    objects = OwnedQuerySet["Change"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="change_key")]


class ChangePart(models.Model):
    """What one transaction of a change wrote to one table."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="parts")
    model = models.CharField(max_length=32)
    columns = models.JSONField()
    rows = models.JSONField(help_text="[[id, values before, values after]]; for new reviews, [[id]].")

    def __str__(self) -> str:
        return f"{len(self.rows)} of {self.model}"

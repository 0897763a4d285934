from typing import Self

from django.db import models

from core.models.base import Owned, OwnedQuerySet
from core.models.imports import Import

KEPT_DAYS = 30


class ChangeQuerySet(OwnedQuerySet["Change"]):
    def without_imports(self) -> Self:
        """Leave out the changes of imports, which are listed and undone together with their import."""
        return self.filter(made_by_import=None)


class Change(Owned):
    """An action that a learner applied to cards, notes or decks. It can be undone for `KEPT_DAYS` days."""

    label = models.TextField(
        blank=True, help_text="Describes the change. It is empty until the change is complete."
    )
    count = models.PositiveIntegerField(default=0, help_text="How many cards or notes were changed.")
    is_deletion = models.BooleanField(default=False)
    key = models.UUIDField(null=True, help_text="Chosen by the client, so that a retry counts once.")
    created_ms = models.BigIntegerField()
    is_kept = models.BooleanField(
        default=False, help_text="The changes of plans, admins and imports never expire."
    )
    made_by_import = models.OneToOneField(Import, models.CASCADE, null=True, related_name="+")
    undone = models.BooleanField(default=False)
    left = models.PositiveIntegerField(
        default=0, help_text="How many rows the undo left as they were, because they had changed again."
    )
    left_message = models.TextField(
        blank=True, help_text="Says what the undo left and why. It is empty if nothing was left."
    )

    objects = ChangeQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "key"], name="change_key")]

    @property
    def keeps_card_versions(self) -> bool:
        """Whether writing or undoing this change must not increment card versions, which is true for imports.

        An import sets card versions itself, and its undo restores them. A later import relies on version 0 to
        mean that a card was never changed on this site.
        """
        return self.made_by_import_id is not None


class ChangePart(models.Model):
    """Rows of one table in which a change wrote the same columns. A part is undone in one transaction."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="parts")
    model = models.CharField(max_length=32)
    columns = models.JSONField()
    # A note's `fields` are stored as in `core.undo.field_patches`: patches before, and a checksum after.
    rows = models.JSONField(help_text="[[id, values before, values after]]; for new reviews, [[id]].")

    # An undo sets these counts as it finishes each part, so that it can resume after an interruption.
    restored = models.PositiveIntegerField(null=True, help_text="Null until the part is undone.")
    left = models.PositiveIntegerField(default=0)
    left_reasons = models.JSONField(default=dict, help_text="How many rows were left for each reason.")

    def __str__(self) -> str:
        return f"{len(self.rows)} of {self.model}"

from uuid import uuid4

from django.db import models

from core.models.base import Owned, OwnedQuerySet
from core.models.users import User


class ChangeFeed(models.Model):
    """Counts the writes to one learner's data. A write also locks this row, so writes never overlap."""

    learner = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    uuid = models.UUIDField(default=uuid4, help_text="Revisions can only be compared while this is the same.")
    revision = models.BigIntegerField(default=0, help_text="Every write raises it.")

    # Each of these is the revision of the latest write of one kind.
    history_revision = models.BigIntegerField(
        default=0, help_text="Past reviews were added, changed or deleted."
    )
    weights_revision = models.BigIntegerField(default=0, help_text="Other weights were put to use.")
    settings_revision = models.BigIntegerField(
        default=0, help_text="The learner or an admin changed the learner's settings."
    )
    deletion_revision = models.BigIntegerField(default=0, help_text="A tombstone was added.")

    expired_revision = models.BigIntegerField(
        default=0, help_text="Tombstones up to this revision have been deleted."
    )

    def __str__(self) -> str:
        return f"Revision {self.revision} of {self.learner}"


class Tombstone(Owned):
    """Records that a card, note, note type, deck or preset was deleted from the database."""

    model = models.CharField(max_length=32)
    row_id = models.BigIntegerField()
    revision = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OwnedQuerySet["Tombstone"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner", "revision"], name="tombstone_revision")]

from typing import ClassVar, Self
from uuid import UUID, uuid4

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
    content_revision = models.BigIntegerField(
        default=0, help_text="A note or deck was written, or a card was added, moved or deleted."
    )
    deletion_revision = models.BigIntegerField(default=0, help_text="A tombstone was added.")

    expired_revision = models.BigIntegerField(
        default=0, help_text="Tombstones up to this revision have been deleted."
    )

    def __str__(self) -> str:
        return f"Revision {self.revision} of {self.learner}"

    @property
    def position(self) -> tuple[UUID, int]:
        """The learner's data has not changed while this is the same."""
        return self.uuid, self.revision


class Derived(models.Model):
    """A row that was computed from one learner's history or weights.

    It is stale once one of its `SOURCES` has changed, and must then not be shown as current. Further answers
    do not make it stale. Read the learner's revision before reading the sources, so that a change in between
    is noticed.
    """

    HISTORY, WEIGHTS = "history_revision", "weights_revision"
    SOURCES: ClassVar[tuple[str, ...]] = (HISTORY, WEIGHTS)

    built_revision = models.BigIntegerField(
        default=0, help_text="The learner’s revision at which the data for this row was read."
    )

    class Meta:
        abstract = True

    @classmethod
    def current(cls) -> models.QuerySet[Self]:
        """Return the rows of all learners whose sources have not changed."""
        changed = models.Q()
        for source in cls.SOURCES:
            changed |= models.Q(**{f"{source}__gt": models.OuterRef("built_revision")})
        learner = models.OuterRef("owner" if issubclass(cls, Owned) else "learner")
        return cls._default_manager.filter(~models.Exists(ChangeFeed.objects.filter(changed, pk=learner)))

    def is_stale(self, feed: ChangeFeed) -> bool:
        return any(getattr(feed, source) > self.built_revision for source in self.SOURCES)


class Tombstone(Owned):
    """Records that a card, note, note type, deck or preset was deleted from the database."""

    model = models.CharField(max_length=32)
    row_id = models.BigIntegerField()
    revision = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OwnedQuerySet["Tombstone"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner", "revision"], name="tombstone_revision")]

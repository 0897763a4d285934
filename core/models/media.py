from django.db import models

from core.models.base import Importable, Owned, OwnedQuerySet
from core.models.changes import Change


class MediaFile(Importable):
    """Maps a file name that a user's notes use to the stored content. The name is never used as a path."""

    name = models.TextField()
    digest = models.CharField(max_length=64, db_index=True)
    size = models.BigIntegerField()
    uploaded_ms = models.BigIntegerField(
        null=True, help_text="Set if the file came by itself, and so perhaps before the note that uses it."
    )

    objects = OwnedQuerySet["MediaFile"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="media_name")]

    def __str__(self) -> str:
        return self.name


class RemovedMedia(Owned):
    """A media file that a change removed or replaced. Its content is kept until the change expires."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="+")
    name = models.TextField()
    digest = models.CharField(max_length=64, db_index=True)
    size = models.BigIntegerField()

    objects = OwnedQuerySet["RemovedMedia"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="removed_media_owner")]

    def __str__(self) -> str:
        return self.name

from django.db import models

from core.models.base import Importable, OwnedQuerySet


class MediaFile(Importable):
    """Maps a file name that a user's notes use to the stored content. The name is never used as a path."""

    name = models.TextField()
    digest = models.CharField(max_length=64, db_index=True)
    size = models.BigIntegerField()

    objects = OwnedQuerySet["MediaFile"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="media_name")]

    def __str__(self) -> str:
        return self.name

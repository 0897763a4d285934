from django.db import models

from core.models.base import Importable, OwnedQuerySet


class MediaFile(Importable):
    """A name by which a user's notes refer to some bytes. The name never reaches the file system."""

    name = models.TextField()
    digest = models.CharField(max_length=64, db_index=True)
    size = models.BigIntegerField()

    objects = OwnedQuerySet["MediaFile"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="media_name")]

    def __str__(self) -> str:
        return self.name

from django.db import models

from core.models.base import Owned, OwnedQuerySet


class SavedSearch(Owned):
    """A search and a sort order that a learner has given a name."""

    name = models.TextField()
    q = models.TextField(blank=True)
    order = models.CharField(max_length=32, blank=True)

    objects = OwnedQuerySet["SavedSearch"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="saved_search_owner")]

    def __str__(self) -> str:
        return self.name

from django.db import models

from core.models.base import Owned, OwnedQuerySet
from core.models.jobs import Job


class Import(Owned):
    """The import of one file.

    The rows that it created refer to it, and its `Change` records what it overwrote.
    """

    file_name = models.TextField()
    upload = models.TextField(blank=True, help_text="Where the file waits in storage until it is read.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    undone_at = models.DateTimeField(null=True)

    objects = OwnedQuerySet["Import"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="import_owner")]


class DeletedHighlight(Owned):
    """A highlight whose note is gone for good. A later import of the same highlight leaves it out."""

    GUID_PREFIX = "highlight:"

    guid = models.TextField()

    objects = OwnedQuerySet["DeletedHighlight"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "guid"], name="deleted_highlight_once")]

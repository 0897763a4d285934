from django.db import models

from core.models.base import Importable, OwnedQuerySet


class ParameterSet(Importable):
    """Weights of a memory model. Never changed once written: activating a set moves a pointer."""

    class Origin(models.TextChoices):
        FITTED = "fitted"
        IMPORTED = "imported"

    model = models.CharField(max_length=32, default="fsrs-6")
    weights = models.JSONField()
    origin = models.CharField(max_length=16, choices=Origin)
    scores = models.JSONField(default=dict)
    trained_through_ms = models.BigIntegerField(help_text="Only later reviews are unseen by these weights.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OwnedQuerySet["ParameterSet"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="parameters_owner")]

from django.db import models

from core.models.base import Importable, OwnedQuerySet
from core.models.users import MODEL_CHOICES


class ParameterSet(Importable):
    """The weights of a memory model.

    A set is never modified. To activate a set, a user or preset is made to refer to it.
    """

    class Origin(models.TextChoices):
        FITTED = "fitted"
        IMPORTED = "imported"
        PASTED = "pasted"
        DEFAULT = "default", "Not fitted"

    model = models.CharField(
        max_length=32, choices=MODEL_CHOICES, default="fsrs-6", help_text="The one that schedules."
    )
    weights = models.JSONField(help_text="FSRS-6’s, which every set has.")
    fsrs7_weights = models.JSONField(null=True, help_text="With these, all three models follow the cards.")
    origin = models.CharField(max_length=16, choices=Origin)
    scores = models.JSONField(default=dict)
    trained_through_ms = models.BigIntegerField(help_text="Only later reviews are unseen by these weights.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OwnedQuerySet["ParameterSet"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="parameters_owner")]

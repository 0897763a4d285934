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
        max_length=32,
        choices=MODEL_CHOICES,
        default="fsrs-6",
        help_text="The model that schedules with these weights.",
    )
    weights = models.JSONField(help_text="The FSRS-6 weights. Every set has them.")
    fsrs7_weights = models.JSONField(
        null=True, help_text="If these are set, cards keep a state for all three models."
    )
    origin = models.CharField(max_length=16, choices=Origin)
    scores = models.JSONField(default=dict)
    trained_through_ms = models.BigIntegerField(
        help_text="The weights may have been fitted on reviews up to this time."
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = OwnedQuerySet["ParameterSet"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="parameters_owner")]

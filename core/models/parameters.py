from typing import Self

from django.db import models

from core.models.base import Importable, OwnedQuerySet
from core.models.users import MODEL_CHOICES
from core.vocabulary import SchedulerName


class ParameterSetQuerySet(OwnedQuerySet["ParameterSet"]):
    def not_withdrawn(self) -> Self:
        """Leave out the weights that were fitted on the history of an import that has been undone."""
        return self.filter(last_import__undone_at=None)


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
    weights = models.JSONField(
        help_text="Each model’s weights, under its name. A set has those of FSRS-6 alone, or of all bases."
    )
    evidence = models.JSONField(
        null=True, help_text="What limits the intervals of a fitted set: usual weights and tested gaps."
    )
    origin = models.CharField(max_length=16, choices=Origin)
    scores = models.JSONField(default=dict)
    trained_through_ms = models.BigIntegerField(
        help_text="The weights may have been fitted on reviews up to this time."
    )
    last_import = models.ForeignKey(
        "core.Import",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="The latest import whose history the weights were fitted on.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ParameterSetQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="parameters_owner")]

    @property
    def fsrs6_weights(self) -> list[float]:
        return list(self.weights[SchedulerName.FSRS_6])

    @property
    def has_all_bases(self) -> bool:
        """Return whether the context models can run. Cards then keep a memory state for each base."""
        return len(self.weights) > 1

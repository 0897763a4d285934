from django.db import models

from core.models import User
from core.models.base import Owned, OwnedQuerySet
from core.models.users import SCHEDULER_CHOICES

LOWEST_RETENTION, HIGHEST_RETENTION = 0.70, 0.99


class SiteRetention(models.Model):
    """The site's retention policy. There is at most one row; without it the defaults hold."""

    default = models.FloatField(default=0.9)
    minimum = models.FloatField(default=LOWEST_RETENTION)
    maximum = models.FloatField(default=HIGHEST_RETENTION)
    locked = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.default:.0%}"


class SiteScheduler(models.Model):
    """The model that an admin has pinned for everyone. There is at most one row."""

    model = models.CharField(max_length=16, choices=SCHEDULER_CHOICES, blank=True)

    def __str__(self) -> str:
        return self.get_model_display()


class LearnerContext(models.Model):
    """What the context models know of a learner as a whole. It and the `ContextRecord`s can be rebuilt."""

    learner = models.OneToOneField(User, models.CASCADE, related_name="+")
    version = models.PositiveSmallIntegerField(default=0, help_text="Of the layout of all their records.")
    record = models.BinaryField()
    last_ms = models.BigIntegerField(default=0, help_text="An answer before this one is late.")
    answers = models.PositiveIntegerField(default=0, help_text="Taken in since it was built.")
    is_stale = models.BooleanField(default=True)
    upsets = models.PositiveIntegerField(default=0, help_text="Rises each time that it is made stale.")

    def __str__(self) -> str:
        return f"Context of {self.learner}"


class ContextRecord(Owned):
    class Kind(models.IntegerChoices):
        CARD = 0  # By source id,
        NOTE = 1
        NEAR = 2  # and circles by that of their first card.
        WIDE = 3
        UNDO = 4

    kind = models.SmallIntegerField(choices=Kind)
    key = models.BigIntegerField()
    value = models.BinaryField()

    objects = OwnedQuerySet["ContextRecord"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "kind", "key"], name="context_place")]


class SiteReading(models.Model):
    """The site's `implicit.Rule`. There is at most one row; without it the defaults hold."""

    initial_stability = models.FloatField()
    factor = models.FloatField()
    floor = models.FloatField()
    cycle_days = models.FloatField()

    def __str__(self) -> str:
        return f"{self.factor} every {self.cycle_days} days"


class DownscaleCycle(Owned):
    """Part of the history of all of a learner's reading cards, from the moment that it is recorded."""

    at_ms = models.BigIntegerField()
    since_ms = models.BigIntegerField(help_text="A card that was accessed from then on is spared.")
    factor = models.FloatField()
    floor = models.FloatField()
    cards = models.PositiveIntegerField(help_text="Reading cards that had a stability.")
    downscaled = models.PositiveIntegerField(default=0)
    is_done = models.BooleanField(default=False)

    objects = OwnedQuerySet["DownscaleCycle"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "at_ms"], name="cycle_instant")]


class Backtest(models.Model):
    """What a model would have predicted for past reviews without having seen them. Can be made again."""

    learner = models.OneToOneField(User, models.CASCADE, related_name="+")
    fitted = models.BooleanField(help_text="By time split; otherwise the default weights predicted.")
    # Packed arrays, since a million rows would take longer to write than to compute.
    review_ids = models.BinaryField(help_text="Little-endian int64, ascending.")
    predicted = models.BinaryField(help_text="Little-endian float64.")

    def __str__(self) -> str:
        return f"Backtest of {self.learner}"


class Practice(Owned):
    """Cards picked for study outside the queue. How far it has come is read from their history."""

    search = models.TextField(blank=True)
    card_ids = models.JSONField(help_text="In the order in which they are shown.")
    reschedules = models.BooleanField(help_text="Whether its answers count as ordinary ones.")
    started_ms = models.BigIntegerField()

    objects = OwnedQuerySet["Practice"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="practice_owner")]

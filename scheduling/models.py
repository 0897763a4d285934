from django.db import models

from core.models import User

LOWEST_RETENTION, HIGHEST_RETENTION = 0.70, 0.99


class SiteRetention(models.Model):
    """The site's retention policy. There is at most one row; without it the defaults hold."""

    default = models.FloatField(default=0.9)
    minimum = models.FloatField(default=LOWEST_RETENTION)
    maximum = models.FloatField(default=HIGHEST_RETENTION)
    locked = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.default:.0%}"


class Backtest(models.Model):
    """What a model would have predicted for past reviews without having seen them. Can be made again."""

    learner = models.OneToOneField(User, models.CASCADE, related_name="+")
    fitted = models.BooleanField(help_text="By time split; otherwise the default weights predicted.")
    # Packed arrays, since a million rows would take longer to write than to compute.
    review_ids = models.BinaryField(help_text="Little-endian int64, ascending.")
    predicted = models.BinaryField(help_text="Little-endian float64.")

    def __str__(self) -> str:
        return f"Backtest of {self.learner}"

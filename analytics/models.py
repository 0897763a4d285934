from django.db import models

from core.models import User
from core.models.feed import Derived


class Comparison(Derived):
    """Stores how well each memory model predicted one learner's history. The scores can be recomputed."""

    SOURCES = (Derived.HISTORY,)

    learner = models.OneToOneField(User, models.CASCADE, related_name="+")
    made_ms = models.BigIntegerField()
    scores = models.JSONField(default=dict, help_text="By model; see `analytics.evaluation.scoring`.")
    outlier_filter = models.BooleanField(default=False)
    skipped = models.TextField(blank=True, help_text="Why there are no scores.")

    def __str__(self) -> str:
        return f"Comparison for {self.learner}"


class StoredSums(Derived):
    """The sums that Today and the dashboard's overview read. They can be rebuilt from the history."""

    learner = models.OneToOneField(User, models.CASCADE, related_name="+")
    made_day = models.IntegerField()
    backtests = models.JSONField(help_text="The ids of the backtests whose predictions were added up.")
    days = models.JSONField(help_text="A list for each field of `DaySums`.")
    deck_recall = models.JSONField(help_text="The mean recall of each deck’s studied cards, by its id.")

    def __str__(self) -> str:
        return f"Sums for {self.learner}"

from typing import Self

from django.db import models

from core.domain.days import Day
from core.models.base import OwnedQuerySet, Tracked
from core.models.presets import Preset


class DeckQuerySet(OwnedQuerySet["Deck"]):
    def live(self) -> Self:
        return self.filter(deleted_ms=None)

    def graded(self) -> Self:
        return self.filter(mode=Deck.Mode.GRADED)


class Deck(Tracked):
    """Decks nest by name, `Parent::Child`, and every parent has a row of its own."""

    class Mode(models.TextChoices):
        GRADED = "graded"
        READING = "reading"

    name = models.TextField()
    folded_name = models.TextField()
    description = models.TextField(blank=True)
    mode = models.CharField(max_length=16, choices=Mode, default=Mode.GRADED)
    preset = models.ForeignKey(Preset, models.RESTRICT, related_name="decks")
    deleted_ms = models.BigIntegerField(null=True, blank=True)

    # Each of these overrides the preset where it is set.
    desired_retention = models.FloatField(null=True, blank=True)
    new_per_day = models.PositiveIntegerField(null=True, blank=True)
    reviews_per_day = models.PositiveIntegerField(null=True, blank=True)

    # And these override both, on one day.
    override_day = models.IntegerField(null=True, blank=True)
    new_that_day = models.PositiveIntegerField(null=True, blank=True)
    reviews_that_day = models.PositiveIntegerField(null=True, blank=True)

    objects = DeckQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "folded_name"], condition=models.Q(deleted_ms=None), name="deck_name"
            )
        ]
        indexes = [models.Index(fields=["owner", "revision"], name="deck_revision")]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> list[str]:
        return self.name.split("::")

    @property
    def folded_path(self) -> tuple[str, ...]:
        return tuple(self.folded_name.split("::"))

    @property
    def is_reading(self) -> bool:
        return self.mode == Deck.Mode.READING

    def holds(self, other: "Deck") -> bool:
        """Whether that is this deck, or one below it."""
        return other.folded_path[: len(self.folded_path)] == self.folded_path

    def limits_on(self, day: Day | None) -> tuple[int, int]:
        """For new cards, and for reviews. Without a day, the usual ones."""
        overridden, preset = day is not None and self.override_day == day, self.preset
        new = (self.new_that_day if overridden else None, self.new_per_day, preset.new_per_day)
        reviews = (
            self.reviews_that_day if overridden else None,
            self.reviews_per_day,
            preset.reviews_per_day,
        )
        return next(n for n in new if n is not None), next(n for n in reviews if n is not None)

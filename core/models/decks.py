from typing import Self

from django.db import models

from core.basics.days import Day
from core.models.base import OwnedQuerySet, Tracked
from core.models.presets import Preset


class DeckQuerySet(OwnedQuerySet["Deck"]):
    def live(self) -> Self:
        return self.filter(deleted_ms=None)

    def graded(self) -> Self:
        return self.filter(mode=Deck.Mode.GRADED)


class Deck(Tracked):
    """A deck of cards. Decks are nested by name, as in `Parent::Child`, and every parent has its own row."""

    class Mode(models.TextChoices):
        GRADED = "graded"
        READING = "reading"

    name = models.TextField()
    folded_name = models.TextField()
    description = models.TextField(blank=True)
    mode = models.CharField(max_length=16, choices=Mode, default=Mode.GRADED)
    preset = models.ForeignKey(Preset, models.RESTRICT, related_name="decks")
    deleted_ms = models.BigIntegerField(null=True, blank=True)
    last_imported = models.JSONField(
        null=True,
        blank=True,
        editable=False,
        help_text="The options that imports gave it, for merging the next.",
    )

    # Each of these fields overrides the preset's value unless it is null.
    desired_retention = models.FloatField(null=True, blank=True)
    new_per_day = models.PositiveIntegerField(null=True, blank=True)
    reviews_per_day = models.PositiveIntegerField(null=True, blank=True)

    # On `override_day` only, this many cards may be studied in all, even if the usual limits allow fewer.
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

    def contains(self, other: "Deck") -> bool:
        """Return whether `other` is this deck or one of its subdecks, at any depth."""
        return other.folded_path[: len(self.folded_path)] == self.folded_path

    @property
    def usual_limits(self) -> tuple[int, int]:
        """The daily limits for new cards and for reviews, which are the deck's own or else its preset's."""
        new = self.preset.new_per_day if self.new_per_day is None else self.new_per_day
        return new, self.preset.reviews_per_day if self.reviews_per_day is None else self.reviews_per_day

    def raised_limits_on(self, day: Day) -> tuple[int, int]:
        """Return the limits for new cards and for reviews that were set for this day only, or 0 for none."""
        return (self.new_that_day or 0, self.reviews_that_day or 0) if self.override_day == day else (0, 0)

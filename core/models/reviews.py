from collections.abc import Iterable
from typing import Any, Self

from django.db import models

from core.basics.days import DAY_S, latest_plausible_ms
from core.models.base import Owned, OwnedQuerySet, Tracked, choices
from core.models.cards import Card
from core.models.parameters import ParameterSet
from core.vocabulary import Burial, Phase, Rating, ReviewKind, Schedule

# Anki's true retention counts the answers to cards that were due for review, or had waited a day or more.
COUNTS_FOR_RETENTION = models.Q(phase_before=Phase.REVIEW, ahead=False) | models.Q(
    interval_before_s__gte=DAY_S
)


class ReviewQuerySet(OwnedQuerySet["Review"]):
    def not_undone(self) -> Self:
        return self.filter(undone=False)

    def answers(self) -> Self:
        return self.not_undone().filter(kind=ReviewKind.ANSWER)

    def not_in_the_future(self) -> Self:
        """Leave out the reviews that a wrong clock has dated ahead. They are not later than a new review."""
        return self.filter(at_ms__lte=latest_plausible_ms())

    def affecting_schedule(self) -> Self:
        return self.not_undone().exclude(kind__in=[ReviewKind.PRACTICE, ReviewKind.ACCESS])


class Review(Tracked):
    """One event in a card's history.

    Memory states are derived from these rows and can be rebuilt from them.
    """

    # The memory models read these columns, so changing one of them rewrites history.
    MODEL_INPUT_FIELDS = frozenset(
        {"card_id", "kind", "at_ms", "study_day", "rating", "duration_ms", "phase_before"}
    )
    # A reset or a new due date may change these columns of a card. An answer changes only its schedule.
    MANUAL_CARD_FIELDS = (*Card.SCHEDULE_FIELDS, "new_position", "suspended", "buried_until_day", "burial")

    # Deleting a card that has reviews raises an error. `remove_cards` keeps such a card as history.
    card = models.ForeignKey(Card, models.RESTRICT, related_name="reviews", db_index=False)
    kind = models.SmallIntegerField(choices=choices(ReviewKind))
    at_ms = models.BigIntegerField()
    study_day = models.IntegerField()
    rating = models.SmallIntegerField(choices=choices(Rating), null=True)
    duration_ms = models.PositiveIntegerField(default=0)
    phase_before = models.SmallIntegerField(
        choices=choices(Phase), null=True, help_text="An answer to a new card starts its memory afresh."
    )
    interval_before_s = models.BigIntegerField(
        null=True, help_text="The interval that was scheduled, not the time that passed."
    )
    interval_after_s = models.BigIntegerField(null=True)
    ahead = models.BooleanField(db_default=False, help_text="Answered before it was due, by choice.")
    source_ease = models.PositiveIntegerField(null=True, help_text="Anki's `factor`, kept for export.")

    # These fields are set on reviews that were made on this site, and are null on imported reviews.
    key = models.UUIDField(null=True, help_text="Chosen by the client, so that a retry counts once.")
    desired_retention = models.FloatField(null=True)
    predicted = models.FloatField(null=True, help_text="Recall predicted before the answer.")
    parameters = models.ForeignKey(
        ParameterSet,
        models.RESTRICT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="The weights that made the prediction. Null means the FSRS-6 defaults.",
    )
    undone = models.BooleanField(db_default=False)

    # With `phase_before`, these hold the card's schedule before the review, which undo restores.
    # They are null if the review was imported or did not change the schedule.
    due_day_before = models.IntegerField(null=True)
    due_ms_before = models.BigIntegerField(null=True)
    steps_left_before = models.SmallIntegerField(null=True)
    interval_days_before = models.IntegerField(null=True)
    reps_before = models.IntegerField(null=True)
    lapses_before = models.IntegerField(null=True)

    # Resetting a card or moving its due date may change these too. They are null for other reviews.
    new_position_before = models.BigIntegerField(null=True)
    suspended_before = models.BooleanField(null=True)
    buried_until_day_before = models.IntegerField(null=True)
    burial_before = models.SmallIntegerField(choices=choices(Burial), null=True)

    # These are null unless the answer marked its card as a leech. Undo reverses each one that is true.
    added_leech_tag = models.BooleanField(null=True)
    suspended_as_leech = models.BooleanField(null=True)

    # These are null unless the review is an access that was recorded on this site.
    initial_stability = models.FloatField(
        null=True, help_text="The site's setting at the time of the access."
    )
    from_fading = models.BooleanField(
        null=True, help_text="Whether the card was opened from the Fading page."
    )

    objects = ReviewQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["card", "at_ms"], name="review_instant"),
            models.UniqueConstraint(
                fields=["owner", "key"], condition=models.Q(key__isnull=False), name="review_key"
            ),
        ]
        indexes = [
            models.Index(fields=["owner", "study_day"], name="review_day"),
            models.Index(fields=["owner", "revision"], name="review_revision"),
            models.Index(
                fields=["owner", "at_ms"], condition=models.Q(kind=ReviewKind.ACCESS), name="review_access"
            ),
        ]

    @property
    def marked_leech(self) -> bool:
        return self.added_leech_tag is not None

    @property
    def has_schedule_before(self) -> bool:
        return self.reps_before is not None

    @property
    def schedule_before(self) -> Schedule:
        return Schedule(**{name: getattr(self, f"{name}_before") for name in Card.SCHEDULE_FIELDS})

    def restore_card(self, card: Card) -> None:
        """Give the card back the values that this review changed, without saving it.

        A suspension, burial or position that the card was given after the review stays.
        """
        if not self.has_schedule_before:
            return
        card.schedule = self.schedule_before
        if self.kind in (ReviewKind.RESET, ReviewKind.SET_DUE):  # These unsuspend and unbury the card.
            card.suspended |= bool(self.suspended_before)
            if not card.buried_until_day:
                card.buried_until_day, card.burial = self.buried_until_day_before or 0, self.burial_before
        if self.kind == ReviewKind.RESET and self.new_position_before is None:
            card.new_position = None

    @staticmethod
    def before_columns(card: Card, names: Iterable[str]) -> dict[str, Any]:
        """Return the review columns that record these columns of the card as they are now."""
        return {f"{name}_before": getattr(card, name) for name in names}


class SiblingBurial(Owned):
    """Records that an answer buried another card of its note, so that undo can unbury that card."""

    # A cascade would make Django load every review that it deletes. It is not needed, because answers given
    # on this site are only deleted with their account.
    answer = models.ForeignKey(Review, models.DO_NOTHING, related_name="sibling_burials")
    card = models.ForeignKey(Card, models.CASCADE, related_name="+")
    buried_until_day_before = models.IntegerField()
    burial_before = models.SmallIntegerField(choices=choices(Burial), null=True)

    objects = OwnedQuerySet["SiblingBurial"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="sibling_burial_owner")]

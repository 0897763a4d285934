from typing import Self
from uuid import uuid4

from django.db import models

from core.models.base import Importable, OwnedQuerySet, choices
from core.models.cards import Card
from core.models.parameters import ParameterSet
from core.models.users import User
from core.vocabulary import Phase, Rating, ReviewKind


class ReviewQuerySet(OwnedQuerySet["Review"]):
    def not_undone(self) -> Self:
        return self.filter(undone=False)

    def answers(self) -> Self:
        return self.not_undone().filter(kind=ReviewKind.ANSWER)


class Review(Importable):
    """One event in a card's history. These rows are the truth from which memory states are rebuilt."""

    # Deleting a card that has reviews raises an error. `CardQuerySet.remove` keeps such a card as history.
    card = models.ForeignKey(Card, models.RESTRICT, related_name="reviews", db_index=False)
    kind = models.SmallIntegerField(choices=choices(ReviewKind))
    at_ms = models.BigIntegerField()
    study_day = models.IntegerField()
    rating = models.SmallIntegerField(choices=choices(Rating), null=True)
    duration_ms = models.PositiveIntegerField(default=0)
    phase_before = models.SmallIntegerField(
        choices=choices(Phase), null=True, help_text="An answer to a new card starts its memory afresh."
    )
    interval_before_s = models.BigIntegerField(null=True, help_text="As scheduled, not as elapsed.")
    interval_after_s = models.BigIntegerField(null=True)
    ahead = models.BooleanField(db_default=False, help_text="Answered before it was due, by choice.")
    source_ease = models.PositiveIntegerField(null=True, help_text="Anki's `factor`, kept for export.")

    # Set on rows made here, null on imported ones.
    key = models.UUIDField(null=True, help_text="Chosen by the client, so that a retry counts once.")
    before = models.JSONField(
        null=True, help_text="The card's columns as undo restores them; an access's details."
    )
    desired_retention = models.FloatField(null=True)
    predicted = models.FloatField(null=True, help_text="Recall predicted before the answer.")
    parameters = models.ForeignKey(
        ParameterSet,
        models.RESTRICT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="The set that predicted; null means the FSRS-6 defaults.",
    )
    undone = models.BooleanField(db_default=False)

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
            models.Index(fields=["owner", "id"], name="review_owner"),
            models.Index(
                fields=["owner", "at_ms"], condition=models.Q(kind=ReviewKind.ACCESS), name="review_access"
            ),
            models.Index(fields=["owner", "undone"], condition=models.Q(undone=True), name="review_undone"),
        ]


class HistoryEdition(models.Model):
    """While its stamp stays, a learner's answers were only added to or undone, so a copy can catch up.

    Whatever else changes or deletes a stored answer calls `renew` in the same transaction.
    """

    learner = models.OneToOneField(User, models.CASCADE, related_name="+")
    stamp = models.UUIDField(default=uuid4)

    def __str__(self) -> str:
        return f"History of {self.learner}"

    @staticmethod
    def renew(learner_id: int) -> None:
        HistoryEdition.objects.bulk_create(
            [HistoryEdition(learner_id=learner_id)],
            update_conflicts=True,
            update_fields=["stamp"],
            unique_fields=["learner"],
        )

from django.db import models

from core.models.base import OwnedQuerySet, Tracked, new_source_id
from core.models.parameters import ParameterSet


def default_learn_steps() -> list[int]:
    return [60, 600]


def default_relearn_steps() -> list[int]:
    return [600]


def normal_week() -> list[float]:
    return [1.0] * 7


class Preset(Tracked):
    """Study options that decks share. The ordering choices have the same numbers as in Anki's files."""

    class NewGathering(models.IntegerChoices):
        DECK = 0, "Deck by deck"
        POSITION = 1, "Lowest position first"
        POSITION_DESCENDING = 2, "Highest position first"
        RANDOM_NOTES = 3, "Random notes"
        RANDOM_CARDS = 4, "Random cards"
        DECK_THEN_RANDOM_NOTES = 5, "Deck by deck, random notes"

    class NewSorting(models.IntegerChoices):
        TEMPLATE = 0, "By card template"
        AS_GATHERED = 1, "As gathered"
        TEMPLATE_THEN_RANDOM = 2, "By card template, then random"
        RANDOM_NOTES = 3, "Random notes"
        RANDOM_CARDS = 4, "Random cards"

    class ReviewOrder(models.IntegerChoices):
        DUE = 0, "Due date"
        DUE_THEN_DECK = 1, "Due date, then deck"
        DECK_THEN_DUE = 2, "Deck, then due date"
        SHORTEST_INTERVAL = 3, "Shortest interval first"
        LONGEST_INTERVAL = 4, "Longest interval first"
        HARDEST = 5, "Hardest first"
        EASIEST = 6, "Easiest first"
        LOWEST_RECALL = 7, "Lowest recall first"
        RANDOM = 8, "Random"
        OLDEST = 9, "Oldest first"
        NEWEST = 10, "Newest first"
        HIGHEST_RECALL = 11, "Highest recall first"
        MOST_OVERDUE = 12, "Most overdue for its interval"

    class Mix(models.IntegerChoices):
        MIXED = 0, "Mixed with reviews"
        AFTER = 1, "After reviews"
        BEFORE = 2, "Before reviews"

    name = models.TextField()
    source_id = models.BigIntegerField(default=new_source_id)

    learn_steps_s = models.JSONField(default=default_learn_steps, blank=True)
    relearn_steps_s = models.JSONField(default=default_relearn_steps, blank=True)
    max_interval_days = models.PositiveIntegerField(default=36_500)
    easy_days = models.JSONField(default=normal_week, help_text="Each weekday's load, Monday first.")
    desired_retention = models.FloatField(null=True, blank=True, help_text="Unset follows the admin's.")
    historical_retention = models.FloatField(
        default=0.9, help_text="The retention assumed for cards imported without history."
    )
    ignore_reviews_before = models.DateField(
        null=True, blank=True, help_text="Cards that were first studied before this day train no model."
    )
    pinned_parameters = models.ForeignKey(
        ParameterSet, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    imported_parameters = models.ForeignKey(
        ParameterSet, models.SET_NULL, null=True, blank=True, related_name="+"
    )

    new_per_day = models.PositiveIntegerField(default=20)
    reviews_per_day = models.PositiveIntegerField(default=200)
    new_in_random_position = models.BooleanField(default=False)
    new_gathering = models.SmallIntegerField(choices=NewGathering, default=NewGathering.DECK)
    new_sorting = models.SmallIntegerField(choices=NewSorting, default=NewSorting.TEMPLATE)
    review_order = models.SmallIntegerField(choices=ReviewOrder, default=ReviewOrder.DUE)
    new_mix = models.SmallIntegerField(choices=Mix, default=Mix.MIXED)
    day_learning_mix = models.SmallIntegerField(choices=Mix, default=Mix.MIXED)

    bury_new = models.BooleanField(default=False)
    bury_reviews = models.BooleanField(default=False)
    bury_day_learning = models.BooleanField(default=False)
    leech_threshold = models.PositiveIntegerField(default=8)
    leech_suspends = models.BooleanField(default=False)

    autoplay = models.BooleanField(default=True)
    replay_question = models.BooleanField(default=True)
    answer_cap_s = models.PositiveIntegerField(default=60)
    show_timer = models.BooleanField(default=False)

    objects = OwnedQuerySet["Preset"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner", "revision"], name="preset_revision")]

    def __str__(self) -> str:
        return self.name

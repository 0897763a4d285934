"""Summarises today's study and the next due cards for a learner whose queue is empty."""

from dataclasses import dataclass

from django.db.models import Count, Min, Q, Sum
from django.db.models.functions import Greatest

from core.basics.days import Day
from core.models import Card, Review, User
from core.vocabulary import Phase, Rating
from scheduling.learner_settings import LearnerSettings
from scheduling.queue.due import DueFilter
from scheduling.queue.tree import deck_tree


@dataclass(frozen=True)
class EmptyQueueSummary:
    answers: int
    passed: int
    duration_ms: int
    new_over_limit: int
    reviews_over_limit: int
    buried: int
    next_due_ms: int | None  # This is when the next learning step is due later today, if there is one.
    next_due_day: Day | None
    next_study_day: Day | None  # This is `next_due_day`, or tomorrow if that will bring new cards.
    today: Day

    @property
    def minutes(self) -> int:
        return max(1, round(self.duration_ms / 60_000))


def empty_queue_summary(user: User, deck_ids: list[int], now_ms: int) -> EmptyQueueSummary:
    due_filter = DueFilter.of(user, now_ms)
    answers = (
        Review.objects.owned_by(user).answers().filter(study_day=due_filter.today, card__deck__in=deck_ids)
    )
    done = answers.aggregate(
        answers=Count("pk"),
        passed=Count("pk", filter=Q(rating__gt=Rating.AGAIN)),
        duration_ms=Sum("duration_ms", default=0),
    )
    left = (
        due_filter.available()
        .filter(deck__in=deck_ids)
        .aggregate(
            new_over_limit=Count("pk", filter=due_filter.new),
            reviews_over_limit=Count("pk", filter=due_filter.review | due_filter.day_learning),
            next_due_ms=Min("due_ms"),
        )
    )
    scheduled = Card.objects.filter(
        deck__in=deck_ids, suspended=False, deleted_ms=None, due_day__isnull=False
    )
    next_day = scheduled.aggregate(day=Min(Greatest("due_day", "buried_until_day", due_filter.today + 1)))[
        "day"
    ]
    buried = Card.objects.live().filter(
        deck__in=deck_ids, suspended=False, buried_until_day__gt=due_filter.today
    )
    tomorrow = due_filter.today + 1
    has_new = left["new_over_limit"] and next_day != tomorrow and _allows_new_cards(user, deck_ids, tomorrow)
    return EmptyQueueSummary(
        **done,
        **left,
        buried=buried.count(),
        next_due_day=next_day,
        next_study_day=tomorrow if has_new else next_day,
        today=due_filter.today,
    )


def _allows_new_cards(user: User, deck_ids: list[int], day: Day) -> bool:
    """Return whether one of the decks has new cards that its limits will allow on that later day."""
    nodes = deck_tree(LearnerSettings(user), day)
    new = Card.objects.filter(deck__in=deck_ids, phase=Phase.NEW, suspended=False, deleted_ms=None)
    return any(
        pk in nodes and all(node.new_left for node in nodes[pk].upwards())
        for pk in new.values_list("deck", flat=True).distinct()
    )

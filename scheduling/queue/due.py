"""Defines the database conditions under which a card is new, in a learning step, or due for review."""

from typing import Any, NamedTuple, Self

from django.db.models import Q, QuerySet

from core.basics.days import Day
from core.models import Card, Preset, User
from core.vocabulary import Phase

IN_STEPS = (Phase.LEARNING, Phase.RELEARNING)


class Counts(NamedTuple):
    new: int = 0
    learning: int = 0
    review: int = 0


def buried_groups(preset: Preset) -> set[str]:
    """Return the groups of siblings that the preset buries, named as the conditions of `DueFilter`.

    Cards in today's learning steps are never buried.
    """
    wanted = {"day_learning": preset.bury_day_learning, "review": preset.bury_reviews, "new": preset.bury_new}
    return {group for group, buried in wanted.items() if buried}


class DueFilter(NamedTuple):
    now_ms: int
    today: Day
    learn_ahead_ms: int

    @classmethod
    def of(cls, user: User, now_ms: int) -> Self:
        return cls(now_ms, user.calendar.day_of(now_ms), user.learn_ahead_minutes * 60_000)

    def available(self, **filters: Any) -> QuerySet[Card]:
        """Return the cards that are not suspended, buried or deleted. The caller must name the learner."""
        return Card.objects.filter(
            suspended=False, deleted_ms=None, buried_until_day__lte=self.today, **filters
        )

    def is_available(self, card: Card) -> bool:
        return not card.suspended and card.deleted_ms is None and card.buried_until_day <= self.today

    def group_of(self, card: Card) -> str | None:
        """Return which of the conditions `new`, `day_learning` and `review` an available card meets."""
        if not self.is_available(card):
            return None
        if card.phase == Phase.NEW:
            return "new"
        if card.due_day is None or card.due_day > self.today:
            return None
        return "review" if card.phase == Phase.REVIEW else "day_learning"

    @property
    def new(self) -> Q:
        return Q(phase=Phase.NEW)

    @property
    def learning(self) -> Q:
        return Q(phase__in=IN_STEPS, due_ms__lte=self.now_ms + self.learn_ahead_ms)

    @property
    def day_learning(self) -> Q:
        return Q(phase__in=IN_STEPS, due_day__lte=self.today)

    @property
    def review(self) -> Q:
        return Q(phase=Phase.REVIEW, due_day__lte=self.today)

"""Arranges a learner's decks as a tree, and tracks how much of each deck's daily limits is left."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Q, QuerySet

from core.basics.days import DAY_S, Day
from core.models import Deck, Review
from core.vocabulary import Phase
from scheduling.learner_settings import LearnerSettings
from scheduling.queue.plan_limits import limits_under


@dataclass(eq=False)
class DeckNode:
    deck: Deck
    parent: "DeckNode | None"
    new_limit: int
    review_limit: int
    raised_new_limit: int  # A limit that was raised for today applies whatever the other limits say.
    raised_review_limit: int
    new_counts_as_review: bool
    children: list["DeckNode"] = field(default_factory=list)
    new_today: int = 0  # Both counts include the cards studied in subdecks.
    reviews_today: int = 0

    @property
    def new_left(self) -> int:
        return self.new_left_after(0)

    def new_left_after(self, reviews: int) -> int:
        """Return how many new cards the limits allow once this many more reviews are done."""
        left = self.new_limit - self.new_today
        if self.new_counts_as_review:
            left = min(left, self._usual_reviews_left - reviews)
        return max(0, left, self.raised_new_limit - self.new_today)

    @property
    def reviews_left(self) -> int:
        return max(0, self._usual_reviews_left, self.raised_review_limit - self.reviews_today)

    @property
    def _usual_reviews_left(self) -> int:
        return self.review_limit - self.reviews_today - self.new_today * self.new_counts_as_review

    def downwards(self) -> Iterator["DeckNode"]:
        yield self
        for child in self.children:
            yield from child.downwards()

    def upwards(self, top: "DeckNode | None" = None) -> Iterator["DeckNode"]:
        node: DeckNode | None = self
        while node:
            yield node
            node = None if node is top else node.parent


def deck_tree(
    settings: LearnerSettings, today: Day, studied: Iterable[tuple[Any, ...]] | None = None
) -> dict[int, DeckNode]:
    """Return a node for every deck, keyed by deck id, in the order of the deck list.

    A caller that has the rows of `studied_by_deck` can pass them.
    """
    user, plans = settings.user, settings.plans_on(today)
    decks = (deck for deck in settings.decks.values() if deck.deleted_ms is None)
    by_path: dict[tuple[str, ...], DeckNode] = {}
    for deck in sorted(decks, key=lambda deck: deck.folded_path):
        parent = by_path.get(deck.folded_path[:-1])
        limits = (*limits_under(plans, deck, today), *deck.raised_limits_on(today))
        node = DeckNode(deck, parent, *limits, not user.new_ignores_review_limit)
        by_path[deck.folded_path] = node
        if node.parent:
            node.parent.children.append(node)
    nodes = {node.deck.pk: node for node in by_path.values()}
    for deck_id, new, reviews in studied_by_deck(user.pk, today) if studied is None else studied:
        for node in nodes[deck_id].upwards() if deck_id in nodes else ():
            node.new_today += new
            node.reviews_today += reviews
    return nodes


def studied_by_deck(user_id: int, today: Day) -> QuerySet[Review, tuple[Any, ...]]:
    """Return each deck's id with the numbers of new cards and reviews that count against today's limits."""
    # A learning step of a day or more counts as a review; shorter ones are unlimited.
    as_review = Q(phase_before=Phase.REVIEW) | Q(interval_before_s__gte=DAY_S, phase_before__gt=Phase.NEW)
    return (
        Review.objects.owned_by(user_id)
        .answers()
        .filter(study_day=today, ahead=False)
        .values_list("card__deck")
        .annotate(new=Count("pk", filter=Q(phase_before=Phase.NEW)), reviews=Count("pk", filter=as_review))
    )


def chosen_node(nodes: dict[int, DeckNode], deck_id: int | None) -> DeckNode | None:
    """Return the deck's node, or None if `deck_id` is None, which means all decks."""
    if deck_id is not None and deck_id not in nodes:
        raise Deck.DoesNotExist
    return None if deck_id is None else nodes[deck_id]

"""Counts the cards that each deck would show if it were studied now, for the deck list."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count

from core.models import Deck, User
from scheduling.learner_settings import LearnerSettings
from scheduling.queue.due import Counts, DueFilter
from scheduling.queue.tree import DeckNode, deck_tree
from scheduling.retention.policy import EffectiveRetention

_KINDS = ("new", "learning", "day_learning", "review")


@dataclass(frozen=True)
class DeckSummary:
    deck: Deck
    depth: int
    has_children: bool
    counts: Counts
    retention: EffectiveRetention


def deck_summaries(user: User, now_ms: int) -> list[DeckSummary]:
    due_filter = DueFilter.of(user, now_ms)
    settings = LearnerSettings(user)
    nodes = deck_tree(settings, due_filter.today)
    graded = [pk for pk, node in nodes.items() if node.deck.mode == Deck.Mode.GRADED]
    waiting: dict[int, Counter[str]] = {pk: Counter() for pk in nodes}
    for kind in _KINDS:
        cards = due_filter.available().filter(getattr(due_filter, kind), deck__in=graded)
        for deck_id, count in cards.values_list("deck").annotate(Count("pk")):
            waiting[deck_id][kind] = count
    for pk, node in reversed(nodes.items()):  # Children come before their parents.
        _apply_limits(waiting[pk], node)
        if node.parent:
            waiting[node.parent.deck.pk].update(waiting[pk])
    if user.parent_limits_apply:
        for pk, node in nodes.items():
            for above in node.upwards():
                _apply_limits(waiting[pk], above)
    return [
        DeckSummary(
            node.deck,
            depth=len(node.deck.path) - 1,
            has_children=bool(node.children),
            counts=Counts(due["new"], due["learning"] + due["day_learning"], due["review"]),
            retention=settings.policy.of_deck(node.deck),
        )
        for node, due in zip(nodes.values(), waiting.values(), strict=True)
    ]


def _apply_limits(due: Counter[str], node: DeckNode) -> None:
    reviews_left = node.reviews_left
    for kind in ("day_learning", "review"):
        due[kind] = min(due[kind], reviews_left)
        reviews_left -= due[kind]
    due["new"] = min(due["new"], node.new_left, reviews_left if node.new_counts_as_review else due["new"])

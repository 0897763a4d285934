"""Finds the cards that each exam covers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db.models import Q

from core.basics.days import now_ms
from core.basics.errors import InvalidInput
from core.change_feed.changes import feed_of
from core.models.lookups import id_in
from core.search.syntax import Node, Not, Term, parse
from scheduling.card_state.searching import find_card_ids
from scheduling.learner_settings import LearnerSettings
from scheduling.memory.history import Ints, Mask
from scheduling.models import StudyPlan


@dataclass(frozen=True)
class Exam:
    plan: StudyPlan
    deck_ids: frozenset[int]  # Reading decks and deleted decks are left out.
    card_ids: frozenset[int] | None  # None means every card of those decks.

    def covers(self, card_id: int, deck_id: int | None) -> bool:
        return deck_id in self.deck_ids and (self.card_ids is None or card_id in self.card_ids)

    def mask(self, card_ids: Ints, deck_ids: Ints) -> Mask:
        in_decks = np.isin(deck_ids, list(self.deck_ids))
        return in_decks if self.card_ids is None else in_decks & np.isin(card_ids, list(self.card_ids))

    def condition(self, prefix: str = "") -> Q:
        """Return the condition on cards. `prefix` leads to the card from another table, as in "card__"."""
        in_decks = id_in(f"{prefix}deck", list(self.deck_ids))
        return in_decks if self.card_ids is None else in_decks & id_in(f"{prefix}pk", list(self.card_ids))


def exams_among(plans: Sequence[StudyPlan], settings: LearnerSettings) -> list[Exam]:
    return [exam_of(plan, settings) for plan in plans if plan.kind == StudyPlan.Kind.EXAM]


def exam_of(plan: StudyPlan, settings: LearnerSettings) -> Exam:
    deck_ids = frozenset(
        pk
        for pk, deck in settings.decks.items()
        if deck.deleted_ms is None and not deck.is_reading and (not plan.deck or plan.deck.contains(deck))
    )
    if not plan.search:
        return Exam(plan, deck_ids, None)
    if plan.pk is None:
        return Exam(plan, deck_ids, frozenset(plan.card_ids))
    feed = feed_of(settings.user)
    return Exam(plan, deck_ids, _card_ids(plan, (plan.search, feed.uuid, feed.content_revision)))


@lru_cache(maxsize=64)
def _card_ids(plan: StudyPlan, cache_key: object) -> frozenset[int]:
    """Return the cards that the search found when the plan was made, and those that have joined since.

    The first are always kept, so renaming a deck or a tag cannot empty an exam.
    """
    found = list(plan.card_ids)
    if _names_only_decks_and_tags(parse(plan.search)):
        with suppress(InvalidInput):  # Studying must go on if the learner's search slots are all taken.
            found += find_card_ids(plan.owner, plan.search, now_ms(), ())
    return frozenset(found)


def _names_only_decks_and_tags(node: Node | None) -> bool:
    """Return whether the search may be run again.

    Other terms are slow, or like `is:due` find other cards every day.
    """
    if isinstance(node, Term):
        return (node.key or "").lower() in ("deck", "tag") and not node.value.startswith(("re:", "nc:"))
    if isinstance(node, Not):
        return _names_only_decks_and_tags(node.operand)
    return node is not None and all(map(_names_only_decks_and_tags, node.operands))

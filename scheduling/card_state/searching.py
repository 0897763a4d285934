from collections.abc import Sequence
from functools import cache
from typing import Any

from core.models import User
from core.models.cards import CardQuerySet
from core.search.context import SearchContext
from core.search.query import search_card_ids, search_cards
from scheduling.card_state.recall_sql import recall_in_sql


def find_cards(user: User, search: str, now_ms: int) -> CardQuerySet:
    return search_cards(search, search_context(user, now_ms))


def find_card_ids(user: User, search: str, now_ms: int, order: Sequence[Any]) -> list[int]:
    return search_card_ids(search, search_context(user, now_ms), order)


def search_context(user: User, now_ms: int) -> SearchContext:
    return SearchContext(user, now_ms, recall=cache(lambda: recall_in_sql(user, now_ms)))

from functools import cache

from core.models import User
from core.models.cards import CardQuerySet
from core.search.context import SearchContext
from core.search.query import search_cards
from scheduling.card_state.recall_sql import recall_in_sql


def find_cards(user: User, search: str, now_ms: int) -> CardQuerySet:
    return search_cards(
        search, SearchContext(user, now_ms, recall=cache(lambda: recall_in_sql(user, now_ms)))
    )

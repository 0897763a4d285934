from functools import cache

from django.db.models import QuerySet

from core.models import Card, User
from core.models.cards import CardQuerySet
from core.prepared import prepared
from core.search.query import search_cards
from core.search.scope import Scope
from scheduling.card_state.recall_sql import recall_in_sql


def find_cards(user: User, search: str, now_ms: int) -> CardQuerySet:
    return search_cards(search, Scope(user, now_ms, recall=cache(lambda: recall_in_sql(user, now_ms))))


def cards_to_study(user: User, card_ids: list[int], *, even_deleted: bool = False) -> dict[int, Card]:
    """By id, with their notes, decks and presets."""
    return {card.pk: card for card in _with_content(user.pk, card_ids, even_deleted=even_deleted)}


@prepared
def _with_content(user_id: int, card_ids: list[int], *, even_deleted: bool) -> QuerySet[Card]:
    cards = Card.objects.among_the_many_of(user_id).filter(pk__in=card_ids).with_content()
    return cards.filter(deck__isnull=False) if even_deleted else cards.live()

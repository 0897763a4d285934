"""Counts the cards of every deck, tag and note type. A deck or tag includes those nested in it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Count, Q

from collection.browsing.tags import Lineages
from core.models import Card, Deck, User
from core.search.query import literal_term


class CardCount(NamedTuple):
    name: str
    search: str
    cards: int
    suspended: int


def card_counts(user: User) -> dict[str, list[CardCount]]:
    decks = dict(Deck.objects.owned_by(user).live().values_list("pk", "name"))
    counts = {"cards": Count("pk"), "suspended_cards": Count("pk", filter=Q(suspended=True))}
    live = Card.objects.owned_by(user).live()
    by_deck = {pk: (cards, suspended) for pk, cards, suspended in live.values_list("deck").annotate(**counts)}
    by_tags = live.values_list("note__tags").annotate(**counts)
    by_type = live.values_list("note__note_type__name").annotate(**counts)
    return {
        "decks": _nested("deck", (([name], *by_deck.get(pk, (0, 0))) for pk, name in decks.items())),
        "tags": _nested("tag", ((tags.split(), cards, suspended) for tags, cards, suspended in by_tags)),
        "note_types": [
            CardCount(name, literal_term("note", name), cards, suspended)
            for name, cards, suspended in sorted(by_type)
        ],
    }


def _nested(key: str, groups: Iterable[tuple[list[str], int, int]]) -> list[CardCount]:
    """Add each group's cards and suspended cards once to each of its names and their ancestors."""
    lineages, cards, suspended = Lineages(), Counter[str](), Counter[str]()
    for names, card_count, suspended_count in groups:
        found = set().union(*map(lineages.__getitem__, names))
        for counter, count in ((cards, card_count), (suspended, suspended_count)):
            if count:
                # Most groups have one card, and `Counter` counts a set several times faster than a dict.
                counter.update(found if count == 1 else dict.fromkeys(found, count))
    return [
        CardCount(name, literal_term(key, name), cards[folded], suspended[folded])
        for folded, name in sorted(lineages.names.items())
        if folded
    ]

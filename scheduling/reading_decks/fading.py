"""Selects the few reading cards with the lowest recall each day. Unread cards do not build up a backlog."""

from dataclasses import dataclass

from core.collection_rules.decks import with_subdecks
from core.models import Card, Deck, Review, User
from core.vocabulary import ReviewKind
from scheduling.card_state.recall_sql import reading_recall_in_sql
from scheduling.reading_decks.cycles import reading_cards

CARDS_PER_DAY = 7
_UNOPENED_SHOWN = 5


@dataclass(frozen=True)
class Fading:
    cards: list[Card]  # These are sorted with the lowest recall first.
    read_today: int
    has_more: bool
    unopened: list[Card]
    unopened_count: int


def fading_cards(user: User, deck: Deck | None, now_ms: int, *, more: bool = False) -> Fading:
    """Return the cards left to read today.

    With `more`, return a full day's number whatever was read already.
    """
    today = user.calendar.day_of(now_ms)
    cards = reading_cards(user).filter(suspended=False, buried_until_day__lte=today)
    cards = cards.filter(deck__in=with_subdecks(deck)) if deck else cards
    read = (
        Review.objects.owned_by(user)
        .not_undone()
        .filter(study_day=today, kind=ReviewKind.ACCESS, from_fading=True)
    )
    # A card read today counts towards the daily limit even if it is no longer in a reading deck.
    read_today = (
        (read.filter(card__deck__in=with_subdecks(deck)) if deck else read).values("card").distinct().count()
    )
    left = CARDS_PER_DAY if more else max(0, CARDS_PER_DAY - read_today)
    lowest = cards.filter(last_answer_day__lt=today).order_by(reading_recall_in_sql(now_ms), "pk")
    ids, unopened = list(lowest.values_list("pk", flat=True)[: left + 1]), cards.filter(stability=None)
    first_ids = list(unopened.order_by("new_position", "pk").values_list("pk", flat=True)[:_UNOPENED_SHOWN])
    found = Card.objects.with_shared_content().in_bulk(ids + first_ids)
    return Fading(
        [found[pk] for pk in ids[:left]],
        read_today,
        len(ids) > left,
        [found[pk] for pk in first_ids],
        unopened.count(),
    )

"""Keeps the cards of unrelated review logs apart, although both logs may number their cards from 1."""

from collections.abc import Sequence
from itertools import count

from collection.formats.records import CardRecord
from collection.formats.warnings import Warnings
from core.basics.batches import batches
from core.models import Card, Review, User

# Anki's ids are the times at which the cards were made, so two cards with the same one are the same card.
TIME_BASED_IDS = range(10**12, 4 * 10**12)
_ID_OFFSET = 10**13  # The ids of each further unrelated log are raised by this much.
_CARDS_PER_QUERY = 500


def separate_from_unrelated_cards(
    user: User, cards: list[CardRecord], warnings: Warnings
) -> list[CardRecord]:
    """Raise the log's ids if the learner has other cards with them, and return the cards.

    A log that shares reviews with an earlier one gets the same ids as that one.
    """
    numbered = [card for card in cards if (card.source_id or 0) not in TIME_BASED_IDS]
    for offset in count(0, _ID_OFFSET):
        if _may_take_ids(user, numbered, offset):
            break
    if offset:
        cause = "Cards that have the same id as one of yours but different answers, so they are kept apart"
        warnings.count(cause, times=len(numbered))
        for card in numbered:
            for name in ("source_id", "source_note_id", "source_deck_id"):
                if (value := getattr(card, name)) is not None:
                    setattr(card, name, _raised(value, offset))
    return cards


def _raised(number: int, offset: int) -> int:
    return (number + offset) % 2**63 if offset else number


def _may_take_ids(user: User, cards: Sequence[CardRecord], offset: int) -> bool:
    """Return whether the raised ids are free, or belong to the same cards."""
    taken = agreeing = 0
    for batch in batches(cards, _CARDS_PER_QUERY):
        by_id = {_raised(card.source_id or 0, offset): card for card in batch}
        own = Card.objects.owned_by(user).filter(source_id__in=by_id)
        in_log = {(pk, each.at_ms, each.rating) for pk, card in by_id.items() for each in card.reviews}
        stored = Review.objects.filter(card__in=own).values_list("card__source_id", "at_ms", "rating")
        shared = in_log.intersection(stored)
        # Two people can answer their card 1 in the same minute, but hardly in the same second.
        if any(at_ms % 60_000 for _, at_ms, _ in shared):
            return True
        taken += own.count()
        agreeing += len({pk for pk, _, _ in shared})
    return not taken or 2 * agreeing > taken

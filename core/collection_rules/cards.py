from django.db.models import QuerySet

from core.models import Card
from core.writes.writer import Writer

# This is added to each card's `ord` while cards are renumbered, because two cards of a note must never have
# the same `ord`.
TEMPORARY_ORD_OFFSET = 10_000


def remove_cards(writer: Writer, cards: QuerySet[Card]) -> None:
    """Delete these cards, except that cards with reviews are only detached from their note and deck."""
    keep_as_history(writer, cards.filter(reviews__isnull=False))
    writer.delete(cards.filter(reviews=None))


def keep_as_history(writer: Writer, cards: QuerySet[Card]) -> None:
    """Detach the cards from their notes and decks. Their reviews remain as data for the memory models."""
    # The version is kept because a later import of the card takes version 0 to mean that the card was never
    # changed on this site.
    writer.update(cards, note=None, deck=None, keep_version=True)

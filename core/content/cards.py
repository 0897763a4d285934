from django.db.models import QuerySet

from core.models import Card
from core.writes.writer import Writer


def remove_cards(writer: Writer, cards: QuerySet[Card]) -> None:
    """Delete these cards, but keep those that have reviews as history, without a note or deck."""
    keep_as_history(writer, cards.filter(reviews__isnull=False))
    writer.delete(cards.filter(reviews=None))


def keep_as_history(writer: Writer, cards: QuerySet[Card]) -> None:
    """Take the cards out of their notes and decks. Their reviews stay as evidence for the memory models."""
    # An import that finds the card again reads version 0 as "never changed on this site".
    writer.update(cards, note=None, deck=None, keep_version=True)

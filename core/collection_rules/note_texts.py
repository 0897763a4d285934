"""Loads the text of cards' notes, which can be huge, only as far as one reply can hold it."""

from collections.abc import Callable, Container, Iterator, Sequence

from django.db.models import TextField
from django.db.models.functions import Cast, Length

from core.basics.batches import batches
from core.models import Card, Note
from core.rendering.length_limit import MAX_CARD_LIST_LENGTH

_CARDS_PER_QUERY = 100


def with_text(
    cards: Sequence[Card], *, needs_text: Callable[[Card], bool], needed: Container[int]
) -> Iterator[Card]:
    """Yield the cards with the text of their notes loaded, and stop before there is too much to render.

    The cards whose ids are in `needed` are yielded however long they are.
    """
    length = 0
    for batch in batches(cards, _CARDS_PER_QUERY):
        to_render = {card.pk: card.live_note.pk for card in batch if needs_text(card)}
        notes = Note.objects.filter(pk__in=set(to_render.values()))
        # The lengths do not matter if these are the only cards, and all of them are needed.
        is_limited = len(cards) > len(batch) or any(pk not in needed for pk in to_render)
        lengths = dict(notes.values_list("pk", Length(Cast("fields", TextField())))) if is_limited else {}
        fitting = []
        for card in batch:
            length += lengths.get(to_render.get(card.pk, 0), 0)
            if length <= MAX_CARD_LIST_LENGTH or card.pk in needed:
                fitting.append(card)
        wanted = {to_render[card.pk] for card in fitting if card.pk in to_render}
        texts = dict(Note.objects.filter(pk__in=wanted).values_list("pk", "fields")) if wanted else {}
        for card in fitting:
            if card.note_id in texts:
                card.live_note.fields = texts[card.note_id]
            yield card
        if len(fitting) < len(batch):
            return

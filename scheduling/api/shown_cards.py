"""Renders the cards of a study reply, within a limit on the reply's size and on the work that it takes."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast, Length

from core.basics.batches import batches
from core.models import Card, Note
from core.rendering.length_limit import MAX_CARD_LIST_LENGTH
from scheduling.api.serializers import DisplayContext, ShownCardSerializer, content_stamp
from scheduling.learner_settings import LearnerSettings

_CARDS_PER_QUERY = 100


def shown_cards(
    settings: LearnerSettings, card_ids: Sequence[int], have: Container[str], now_ms: int, *, at_least: int
) -> dict[int, Any]:
    """Serialize the first `at_least` cards, and as many of the next as fit into a reply, by id.

    Cards whose content stamp is in `have` are not rendered, and take no room.
    """
    found = settings.cards(card_ids)
    cards = [found[pk] for pk in dict.fromkeys(card_ids) if pk in found and found[pk].deleted_ms is None]
    # All cards share one serializer, because setting it up is slow.
    serializer = ShownCardSerializer(context=DisplayContext(settings, now_ms, cards, have).context)
    shown: dict[int, Any] = {}
    length, needed = 0, set(card_ids[:at_least])
    for card in _with_text(cards, have, needed):
        data = serializer.to_representation(card)
        length += sum(len(data.get(part, "")) for part in ("question", "answer", "css"))
        if length > MAX_CARD_LIST_LENGTH and card.pk not in needed:
            break
        shown[card.pk] = data
    return shown


def _with_text(cards: Sequence[Card], have: Container[str], needed: Container[int]) -> Iterator[Card]:
    """Yield the cards with the text of their notes loaded, and stop before there is too much to render."""
    length = 0
    for batch in batches(cards, _CARDS_PER_QUERY):
        to_render = {card.pk: card.live_note.pk for card in batch if content_stamp(card) not in have}
        notes = Note.objects.filter(pk__in=set(to_render.values()))
        lengths = dict(notes.values_list("pk", Length(Cast("fields", TextField())))) if to_render else {}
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

"""Renders the cards of a study reply, within a limit on the reply's size and on the work that it takes."""

from collections.abc import Container, Sequence
from typing import Any

from core.collection_rules.note_texts import with_text
from core.rendering.length_limit import MAX_CARD_LIST_LENGTH
from scheduling.api.serializers import DisplayContext, ShownCardSerializer, content_stamp
from scheduling.learner_settings import LearnerSettings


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
    for card in with_text(cards, needs_text=lambda card: content_stamp(card) not in have, needed=needed):
        data = serializer.to_representation(card)
        length += sum(len(data.get(part, "")) for part in ("question", "answer", "css"))
        if length > MAX_CARD_LIST_LENGTH and card.pk not in needed:
            break
        shown[card.pk] = data
    return shown

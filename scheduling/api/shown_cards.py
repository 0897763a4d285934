"""Renders the cards of a study reply, within a limit on the reply's size and on the work that it takes."""

from collections.abc import Container, Sequence
from typing import Any

from core.collection_rules.note_texts import with_text
from core.rendering.length_limit import MAX_CARD_LIST_LENGTH
from scheduling.api.serializers import DisplayContext, ShownCardSerializer, content_stamp
from scheduling.study.cache import StudyCache


def shown_cards(
    cache: StudyCache,
    card_ids: Sequence[int],
    have: Container[str],
    now_ms: int,
    *,
    at_least: int,
    coming: Sequence[int] = (),
) -> dict[int, Any]:
    """Serialize the first `at_least` cards, and as many of the next as fit into a reply, by id.

    Cards whose content stamp is in `have` are not rendered, and take no room. `coming` has the cards that
    later replies will probably show.
    """
    cards = [card for card in cache.load_cards(card_ids, coming) if card.deleted_ms is None]
    display = DisplayContext(cache.settings, now_ms, list(cache.cards.values()), have, cache.due_days)
    # All cards share one serializer, because setting it up is slow.
    serializer = ShownCardSerializer(context=display.context)
    shown: dict[int, Any] = {}
    length, needed = 0, set(card_ids[:at_least])
    for card in with_text(cards, needs_text=lambda card: content_stamp(card) not in have, needed=needed):
        data = serializer.to_representation(card)
        length += sum(len(data.get(part, "")) for part in ("question", "answer", "css"))
        if length > MAX_CARD_LIST_LENGTH and card.pk not in needed:
            break
        shown[card.pk] = data
    return shown

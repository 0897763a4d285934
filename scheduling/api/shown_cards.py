"""Renders the cards of a study reply, within a limit on the reply's size and on the work that it takes."""

import threading
from collections.abc import Container, Sequence
from typing import Any

from core.collection_rules.note_texts import with_text
from core.models import Card
from core.rendering.length_limit import MAX_CARD_LIST_LENGTH
from scheduling.api.serializers import DisplayContext, ShownCardSerializer, content_stamp
from scheduling.intervals.next_states import NextStates, NextStatesCalculator
from scheduling.study.cache import StudyCache


class _StudyDisplay(DisplayContext):
    """Computes next states with the help of the study cache."""

    def __init__(self, cache: StudyCache, cards: list[Card], now_ms: int, have: Container[str]) -> None:
        super().__init__(cache.settings, now_ms, has_content=have)
        self._cache = cache
        self.calculator = NextStatesCalculator(cache.settings, cards, cache.due_days)
        cache.due_days.expect(cache.cards.values())

    def next_states(self, card: Card) -> NextStates:
        is_preloaded = content_stamp(card) in self.has_content
        return self._cache.next_states(self.calculator, card, self.now_ms, is_preloaded=is_preloaded)


class _ThreadSerializer(threading.local):
    """Setting up a serializer takes longer than using it, so each thread keeps one."""

    def __init__(self) -> None:
        self.context: dict[str, Any] = {}
        self.serializer = ShownCardSerializer(context=self.context)


_of_thread = _ThreadSerializer()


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
    shown: dict[int, Any] = {}
    length, needed = 0, set(card_ids[:at_least])
    _of_thread.context.update(_StudyDisplay(cache, cards, now_ms, have).context)
    for card in with_text(cards, needs_text=lambda card: content_stamp(card) not in have, needed=needed):
        data = _of_thread.serializer.to_representation(card)
        length += sum(len(data.get(part, "")) for part in ("question", "answer", "css"))
        if length > MAX_CARD_LIST_LENGTH and card.pk not in needed:
            break
        shown[card.pk] = data
    return shown

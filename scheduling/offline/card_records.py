"""Renders the cards that a browser stores. `static/js/offline/types.js` documents the format."""

from collections.abc import Sequence
from typing import Any

from core.basics.days import DAY_MS
from core.collection_rules.note_texts import with_text
from core.collection_rules.notes import render
from core.media.needed_files import NeededFiles
from core.models import Card, User
from core.rendering.length_limit import MAX_CARD_LIST_LENGTH
from scheduling.intervals.next_states import NextStatesCalculator, sign_next_states
from scheduling.learner_settings import LearnerSettings
from scheduling.offline.answer_graph import answer_graph

CARDS_PER_REQUEST = 100
_NODES_PER_REQUEST = 1000  # This limits the work for presets with very many learning steps.


def card_records(user: User, card_ids: Sequence[int], now_ms: int) -> list[dict[str, Any]]:
    """Return the first of these cards that exist, in order, as far as they fit into one reply."""
    settings = LearnerSettings(user)
    found = settings.cards(card_ids)
    cards = [found[pk] for pk in dict.fromkeys(card_ids) if pk in found]
    cards = [card for card in cards if card.deleted_ms is None and not card.live_deck.is_reading]
    calculator, records = NextStatesCalculator(settings, cards), []
    length = nodes = 0
    for card in with_text(cards, needs_text=lambda _: True, needed=[card.pk for card in cards[:1]]):
        sides = render(card)
        content = {"question": sides.question, "answer": sides.answer, "css": card.live_note.note_type.css}
        records.append(
            {"card": _details(card) | _schedule(user, calculator, card, now_ms), "content": content}
        )
        length += sum(map(len, content.values()))
        nodes += len(records[-1]["card"]["nodes"])
        if length > MAX_CARD_LIST_LENGTH or nodes > _NODES_PER_REQUEST:
            break
    files = NeededFiles(user).of([list(record["content"].values()) for record in records])
    for record, own in zip(records, files, strict=True):
        record["card"]["files"] = [file._asdict() for file in own]
    return records


def _details(card: Card) -> dict[str, Any]:
    preset = card.live_deck.preset
    return {
        "id": card.pk,
        "note": card.note_id,
        "deck": card.deck_id,
        "tags": card.live_note.tags.split(),
        **{name: getattr(card, name) for name in ("ord", "flag", "version", "reps", "last_answer_ms")},
        **{name: getattr(card, name) for name in ("due_day", "due_ms", "buried_until_day")},
        **{name: getattr(preset, name) for name in ("autoplay", "replay_question", "show_timer")},
    }


def _schedule(user: User, calculator: NextStatesCalculator, card: Card, now_ms: int) -> dict[str, Any]:
    calendar = user.calendar
    today = calendar.day_of(now_ms)
    day = today + (max(card.due_day or 0, card.buried_until_day) > today)
    at_ms = now_ms if day == today else calendar.start_ms(day) + DAY_MS // 2
    nodes, first = answer_graph(calculator, calendar, card, at_ms)
    # The offer must suit any time of its day. That is not so if the model counts hours, or if a step was
    # lengthened because it ends after the rollover.
    holds = (
        calculator.scheduler(card).counts_whole_days and first.next_states.outcomes == first.before_rollover
    )
    offer = {"day": day, "signed": sign_next_states(first.next_states, card)} if holds else None
    return {"nodes": nodes, "offer": offer}

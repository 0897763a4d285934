"""Rebuilds cards' memory states from their history, without changing due dates or card versions."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from django.db.models import Q

from core.basics.days import latest_plausible_ms
from core.models import Card, Deck, Review, User
from core.vocabulary import Phase
from core.writes.chunks import Chunks
from core.writes.writer import Writer
from scheduling.card_state.memory_columns import (
    parameters_by_preset,
    scheduler_for,
    scheduler_of,
    start_of,
    to_columns,
)
from scheduling.card_state.reading_state import replay_reading_cards
from scheduling.context_model_stats.store import with_stored_corrections
from scheduling.memory.replay import last_states
from scheduling.memory.scheduler import Event, MemoryState, Scheduler

_CARDS_PER_CHUNK = 200


def histories(card_ids: Iterable[int]) -> dict[int, list[Event]]:
    """Return each card's reviews that were not undone, oldest first.

    Once a card has been answered on this site, reviews that a wrong clock dated in the future are left out.
    Otherwise no time would pass for the card until their date.
    """
    rows = Review.objects.not_undone().filter(card__in=card_ids).order_by("card", "at_ms")
    events = defaultdict(list)
    for card_id, *event in rows.values_list("card", "at_ms", "study_day", "kind", "rating", "phase_before"):
        events[card_id].append(Event._make(event))
    plausible_ms = latest_plausible_ms()
    if dated_ahead := [card_id for card_id, own in events.items() if own[-1].at_ms > plausible_ms]:
        answers = Review.objects.answers().not_in_the_future().filter(card__in=dated_ahead, key__isnull=False)
        for card_id in set(answers.values_list("card", flat=True)):
            events[card_id] = [event for event in events[card_id] if event.at_ms <= plausible_ms]
    return events


def replayed(scheduler: Scheduler, card: Card, events: Iterable[Event]) -> MemoryState | None:
    # Old versions of Anki reset cards without writing a row.
    return None if card.phase == Phase.NEW else scheduler.replay(events, start_of(card))


def replayed_together(
    cards: Sequence[tuple[Scheduler, Card, Sequence[Event]]],
) -> list[MemoryState | None]:
    """Return `replayed` for each of these. That is several times as fast as one call for each."""
    states: list[MemoryState | None] = [None] * len(cards)
    places_by_scheduler = defaultdict(list)
    for place, (scheduler, card, events) in enumerate(cards):
        if card.phase == Phase.NEW or card.start_ms is not None:
            states[place] = replayed(scheduler, card, events)
        else:
            places_by_scheduler[id(scheduler)].append(place)
    for places in places_by_scheduler.values():
        found = last_states(cards[places[0]][0], [cards[place][2] for place in places])
        for place, state in zip(places, found, strict=True):
            states[place] = state
    return states


def replayed_now(user: User, card: Card) -> MemoryState | None:
    """Return the card's memory state after all of its stored history, with its context correction."""
    state = replayed(scheduler_for(user, card.live_deck.preset), card, histories([card.pk])[card.pk])
    return with_stored_corrections(user, {card.source_id: state})[card.source_id]


def schedulers_by_preset(user: User) -> dict[int, Scheduler]:
    return {pk: scheduler_of(parameters) for pk, parameters in parameters_by_preset(user).items()}


def replay_cards(writer: Writer, card_ids: Sequence[int]) -> None:
    if not card_ids:
        return
    schedulers, events = schedulers_by_preset(writer.user), histories(card_ids)
    cards = Card.objects.filter(pk__in=card_ids, deck__isnull=False).select_related("deck")
    found = list(cards.only("phase", "source_id", "deck__preset", "deck__mode", *Card.START_FIELDS))
    replay_reading_cards(writer, [card.pk for card in found if card.live_deck.is_reading])
    graded = [card for card in found if not card.live_deck.is_reading]
    plain = replayed_together(
        [(schedulers[card.live_deck.preset_id], card, events[card.pk]) for card in graded]
    )
    states = {card.source_id: state for card, state in zip(graded, plain, strict=True)}
    states, rows = with_stored_corrections(writer.user, states), []
    for card in graded:
        *numbers, stored = to_columns(schedulers[card.live_deck.preset_id], states[card.source_id])
        rows.append((*numbers, stored and json.dumps(stored), card.pk))
    writer.save_values(Card, Card.MEMORY_FIELDS, rows)


def replay_collection(user: User, on_progress: Callable[[float], None], *, only: Q | None = None) -> None:
    cards = Card.objects.owned_by(user).filter(only or Q(), deck__isnull=False)
    cards = cards.exclude(phase=Phase.NEW, stability=None, deck__mode=Deck.Mode.GRADED)
    card_ids, chunks = list(cards.order_by("pk").values_list("pk", flat=True)), Chunks(user)
    for done, batch in chunks.batches(card_ids, _CARDS_PER_CHUNK):
        on_progress(done)
        with chunks.writing() as writer:
            replay_cards(writer, batch)

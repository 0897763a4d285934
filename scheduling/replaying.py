"""Rebuilds cards' memory states from their history. No due date moves, and no version."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from core.models import Card, Preset, Review, User
from core.vocabulary import Phase
from core.writing import ChunkedWriter, batches, update_rows
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.trace import Event, Trace, replay
from scheduling.traces import model_for, start_of, to_columns

_CARDS_PER_CHUNK = 300


def histories(card_ids: Iterable[int]) -> dict[int, list[Event]]:
    rows = Review.objects.standing().filter(card__in=card_ids).order_by("card", "at_ms")
    events = defaultdict(list)
    for card_id, *event in rows.values_list("card", "at_ms", "study_day", "kind", "rating", "phase_before"):
        events[card_id].append(Event._make(event))
    return events


def replayed(model: Fsrs6, card: Card, events: Iterable[Event]) -> Trace | None:
    # Old versions of Anki reset cards without writing a row.
    return None if card.phase == Phase.NEW else replay(model, events, start_of(card))


def models_by_preset(user: User) -> dict[int, Fsrs6]:
    presets = Preset.objects.owned_by(user).select_related("pinned_parameters", "imported_parameters")
    return {preset.pk: model_for(user, preset) for preset in presets}


def replay_cards(user: User, card_ids: Sequence[int]) -> None:
    """Needs the user's lock."""
    if not card_ids:
        return
    models, events = models_by_preset(user), histories(card_ids)
    cards = Card.objects.filter(pk__in=card_ids, deck__isnull=False).select_related("deck")
    update_rows(
        Card,
        Card.MEMORY_FIELDS,
        (
            (*to_columns(replayed(models[card.home.preset_id], card, events[card.pk])), card.pk)
            for card in cards.only("phase", "deck__preset", *Card.START_FIELDS)
        ),
    )


def replay_collection(
    user: User, on_progress: Callable[[float], None], *, deck_ids: Sequence[int] | None = None
) -> None:
    cards = Card.objects.owned_by(user).filter(deck__isnull=False).exclude(phase=Phase.NEW, stability=None)
    cards = cards if deck_ids is None else cards.filter(deck__in=deck_ids)
    card_ids, writer = list(cards.order_by("pk").values_list("pk", flat=True)), ChunkedWriter(user)
    for number, batch in enumerate(batches(card_ids, _CARDS_PER_CHUNK)):
        on_progress(number * _CARDS_PER_CHUNK / len(card_ids))
        with writer.chunk() as current:
            replay_cards(current, batch)

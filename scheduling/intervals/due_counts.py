"""What is due on the days ahead, for balancing to go by."""

from collections import Counter
from functools import lru_cache
from typing import Any

from django.db.models import Count, QuerySet

from core.domain.days import Day
from core.models import Card, Deck
from core.prepared import prepared
from core.vocabulary import Phase

Loads = dict[int, Counter[Day]]  # By preset.

# A busy day is slow to count, and a few minutes of answers hardly change its weight.
BUSY_CARDS, BUSY_KEPT_MS = 200, 300_000


def loads_on(days: set[Day], presets: set[int], at_ms: int) -> Loads:
    """The reviews due on each day. Only a busy day's count can be out of date."""
    busy = {preset: _busy_days(preset, at_ms // BUSY_KEPT_MS) for preset in presets}
    loads = {preset: Counter(known.copy()) for preset, known in busy.items()}
    if not (unknown := {day for load in loads.values() for day in days - load.keys()}):
        return loads
    counted: Counter[tuple[int, Day]] = Counter()
    preset_of = dict(_decks_of(presets))
    for deck_id, day, count in _due_on(list(preset_of), unknown):
        counted[preset_of[deck_id], day] += count
    for (preset, day), count in counted.items():
        loads[preset][day] = count
        if count >= BUSY_CARDS:
            busy[preset][day] = count
    return loads


@lru_cache(maxsize=1024)
def _busy_days(preset_id: int, period: int) -> dict[Day, int]:
    """Shared by the threads of this process, which fill it."""
    return {}


def _scheduled() -> QuerySet[Card]:
    return Card.objects.filter(suspended=False, deleted_ms=None)


@prepared
def due_after(notes: set[int], day: Day) -> QuerySet[Card, Any]:
    return _scheduled().filter(note__in=notes, due_day__gt=day).values_list("note", "pk", "due_day")


@prepared
def _decks_of(presets: set[int]) -> QuerySet[Deck, tuple[int, int]]:
    return Deck.objects.filter(preset__in=presets).values_list("pk", "preset")


@prepared
def _due_on(decks: list[int], days: set[Day]) -> QuerySet[Card, Any]:
    soon = _scheduled().filter(deck__in=decks, phase=Phase.REVIEW, due_day__in=days)
    # By deck and day is the order of the index, so nothing is sorted.
    return soon.values_list("deck", "due_day").annotate(count=Count("*"))

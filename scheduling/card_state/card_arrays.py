"""Loads the memory states of many cards into NumPy arrays, so that formulas run on all of them at once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet

from core.basics.days import DAY_MS, Day
from core.models import Card, Deck, Preset, User
from core.vocabulary import Phase, Rating
from scheduling.card_state.memory_columns import from_columns
from scheduling.card_state.replaying import schedulers_by_preset
from scheduling.memory.history import Floats, Ints
from scheduling.memory.maths import map_numbers
from scheduling.memory.scheduler import MemoryState, Scheduler
from scheduling.retention.policy import policy_of


@dataclass(frozen=True)
class CardGroup:
    """Cards that share one set of weights. Each array has one entry for each card."""

    scheduler: Scheduler
    state: MemoryState
    ids: Ints
    versions: Ints
    deck_ids: Ints
    # For a card that is due at a time of day (a learning step), this is the day of its last answer.
    due_days: Ints
    interval_days: Ints
    retentions: Floats
    max_interval_days: Ints

    def ideal_days(self) -> Floats:
        """Return the interval after which each card's recall falls to its desired retention."""
        return np.asarray(
            np.clip(self.scheduler.days_until(self.state, self.retentions), 1, self.max_interval_days)
        )


def concatenated(columns: Iterable[Any]) -> Any:
    """Concatenate the arrays, or return an empty integer array if there are none."""
    return np.concatenate([np.empty(0, np.int64), *columns])


def groups_of(user: User, cards: QuerySet[Card]) -> list[CardGroup]:
    """Group the cards by their weights, keeping only the learner's graded cards that are not new.

    A card that was given a due date without ever being answered counts as rated Good one interval earlier.
    """
    # The filter tests difficulty, not stability. After a reading deck becomes graded, its cards have a
    # stability but no difficulty until they are replayed.
    is_scheduled = Q(difficulty__isnull=False) | Q(phase=Phase.REVIEW, stability=None)
    return _groups(user, cards.filter(is_scheduled), today=0)


def groups_of_new_cards(user: User, cards: QuerySet[Card], today: Day) -> list[CardGroup]:
    """Group new cards for a simulation. Until it gives them another state, they count as rated Good today."""
    return _groups(user, cards, today)


def imaginary_new_cards(count: int, today: Day, retention: float) -> CardGroup:
    """Return a group of at least one card that no learner has, with the default weights and options."""
    scheduler = Scheduler()
    state = scheduler.after(None, Rating.GOOD, today * DAY_MS, today)
    return _group(
        scheduler, [state] * count, [[0, 0, 0, today, 0, retention, Preset().max_interval_days]] * count
    )


def _groups(user: User, cards: QuerySet[Card], today: Day) -> list[CardGroup]:
    schedulers, policy = schedulers_by_preset(user), policy_of(user)
    graded = Deck.objects.owned_by(user).live().graded().select_related("preset")
    distinct = list(dict.fromkeys(schedulers.values()))
    decks = {
        deck.pk: (
            distinct.index(schedulers[deck.preset_id]),
            policy.of_deck(deck).value,
            deck.preset.max_interval_days,
        )
        for deck in graded
    }
    rows: Any = cards.filter(deck__in=list(decks), deleted_ms=None)
    found: dict[int, list[tuple[MemoryState, list[float]]]] = defaultdict(list)
    for pk, version, deck_id, due_day, interval, *columns in rows.order_by("pk").values_list(
        "pk", "version", "deck", "due_day", "interval_days", *Card.MEMORY_FIELDS
    ):
        (index, *options), state = decks[deck_id], from_columns(tuple(columns))
        if state is None:
            day = (due_day or today) - interval
            state = distinct[index].after(None, Rating.GOOD, day * DAY_MS, day)
        numbers = [pk, version, deck_id, due_day or state.day, interval, *options]
        found[index].append((distinct[index].completed(state), numbers))
    return [_group(distinct[index], *zip(*each, strict=True)) for index, each in found.items()]


def _group(scheduler: Scheduler, states: Sequence[MemoryState], numbers: Sequence[list[float]]) -> CardGroup:
    state = map_numbers(lambda *values: np.array(values, float), *states)
    state = state._replace(at_ms=state.at_ms.astype(np.int64), day=state.day.astype(np.int64))
    *integers, retentions, longest = np.array(numbers).T
    ids, versions, deck_ids, due_days, intervals = np.array(integers, np.int64)
    return CardGroup(
        scheduler, state, ids, versions, deck_ids, due_days, intervals, retentions, longest.astype(np.int64)
    )

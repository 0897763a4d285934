"""Many cards' memories as arrays, to which the formulas apply as they do to one card's."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import QuerySet

from core.models import Card, Deck, User
from scheduling.memory.curves import Tilt
from scheduling.memory.history import Floats, Ints
from scheduling.memory.models import fsrs7
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.trace import Scheduler, Trace
from scheduling.replaying import schedulers_by_preset
from scheduling.retention.policy import policy_of
from scheduling.traces import from_columns


@dataclass(frozen=True)
class CardGroup:
    """Cards under one set of weights."""

    scheduler: Scheduler
    trace: Trace
    ids: Ints
    versions: Ints
    deck_ids: Ints
    due_days: Ints  # A card that is due at an instant has the day of its last answer.
    interval_days: Ints
    retentions: Floats
    max_interval_days: Ints

    def ideal_days(self) -> Floats:
        return np.asarray(
            np.clip(self.scheduler.days_until(self.trace, self.retentions), 1, self.max_interval_days)
        )


def joined(columns: Iterable[Any]) -> Any:
    """One column of several groups, or of none, end to end."""
    return np.concatenate([np.empty(0, np.int64), *columns])


def groups_of(user: User, cards: QuerySet[Card]) -> list[CardGroup]:
    """Of those that are the learner's, graded, and have a memory."""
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
    # By difficulty: in a deck that was for reading, a card has only a stability until it is replayed.
    rows: Any = cards.filter(deck__in=list(decks), deleted_ms=None, difficulty__isnull=False)
    tables = defaultdict(list)
    for pk, version, deck_id, due_day, interval, *columns in rows.order_by("pk").values_list(
        "pk", "version", "deck", "due_day", "interval_days", *Card.MEMORY_FIELDS
    ):
        (index, *options), trace = decks[deck_id], from_columns(tuple(columns))
        assert trace
        memory, at_ms, day, seven, tilt = distinct[index].completed(trace) if trace.seven is None else trace
        tables[index].append(
            (
                pk,
                version,
                deck_id,
                due_day or day,
                interval,
                at_ms,
                day,
                *options,
                *memory,
                *tilt,
                *(seven or (1, 1, 1)),
            )
        )
    return [_group(distinct[index], np.array(table).T.copy()) for index, table in tables.items()]


def _group(scheduler: Scheduler, table: Floats) -> CardGroup:
    ids, versions, deck_ids, due_days, intervals, at_ms, day = table[:7].astype(np.int64)
    trace = Trace(
        Memory(*table[9:11]),
        at_ms,
        day,
        fsrs7.Memory(*table[14:]) if scheduler.seven else None,
        Tilt(*table[11:14]),
    )
    return CardGroup(
        scheduler, trace, ids, versions, deck_ids, due_days, intervals, table[7], table[8].astype(np.int64)
    )

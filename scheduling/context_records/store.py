"""A learner's context records in the database."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from core.domain.batches import batches
from core.domain.days import DAY_MS
from core.jobs.queueing import start_job
from core.models import Card, User
from scheduling.memory.context import records
from scheduling.memory.context.records import CardContext
from scheduling.memory.curves import Correction
from scheduling.memory.scheduler import MemoryState
from scheduling.models import ContextRecord, LearnerContext

Kind = ContextRecord.Kind
Place = tuple[int, int]  # A record's kind and key.

CLUSTERS = (Kind.NEAR, Kind.WIDE)
SNAPSHOT = np.dtype(
    [
        ("review", "<i8"),
        ("last_ms", "<i8"),
        *zip(
            CardContext._fields,
            (records.LEARNER, records.CARD, records.NOTE, records.CLUSTER, records.CLUSTER),
            strict=True,
        ),
    ]
)
_LAYOUTS: dict[int, np.dtype[Any]] = {
    Kind.CARD: records.CARD,
    Kind.NOTE: records.NOTE,
    Kind.NEAR: records.CLUSTER,
    Kind.WIDE: records.CLUSTER,
    Kind.UNDO: SNAPSHOT,
}


def has_context(user: User) -> bool:
    return bool(user.active_parameters and user.active_parameters.fsrs7_weights)


def queue_rebuild(user: User) -> None:
    """Start the job that rebuilds stale records, if the learner has any records."""
    if LearnerContext.objects.filter(learner=user).exists():
        start_job(user, "rebuild_context")


class RecordStore:
    """Holds the records that were read. Changing one changes nothing in the database until `save`."""

    def __init__(self, user: User, state: LearnerContext) -> None:
        self.state, self.learner = state, _unpacked(state.record, records.LEARNER)
        self._user = user
        self._read: dict[Place, Any] = {}

    @classmethod
    def of(cls, user: User) -> Self | None:
        if not has_context(user):
            return None
        state = LearnerContext.objects.filter(learner=user, version=records.VERSION).first()
        return cls(user, state) if state else None

    def read(self, cards: Sequence[Card]) -> None:
        """All that bears on these cards."""
        self._fetch(place for card in cards for place in self.places(card)[:2])
        self._fetch(place for card in cards if self.knows(card) for place in self.places(card)[2:])

    def knows(self, card: Card) -> bool:
        return bool(self[Kind.CARD, card.source_id]["answered"])

    def places(self, card: Card) -> list[Place]:
        own = self._read.get((Kind.CARD, card.source_id))
        clusters = [] if own is None else zip(CLUSTERS, own["clusters"].tolist(), strict=True)
        return [(Kind.CARD, card.source_id), (Kind.NOTE, card.note_id or 0), *clusters]

    def context(self, card: Card) -> CardContext:
        """A card that is not known yet is in no circle, and sees empty ones."""
        own, note, *clusters = self.places(card)
        around = [self[place] for place in clusters] if self.knows(card) else np.zeros(2, records.CLUSTER)
        return CardContext(self.learner, self[own], self[note], *around)

    def neighbour(self, card: Card) -> Any:
        """The record of the known card whose id is nearest, if there is any."""
        keys = ContextRecord.objects.owned_by(self._user).filter(kind=Kind.CARD).values_list("key", flat=True)
        before = keys.filter(key__lt=card.source_id).order_by("-key").first()
        after = keys.filter(key__gt=card.source_id).order_by("key").first()
        return (
            None if (key := records.nearest(card.source_id, before, after)) is None else self[Kind.CARD, key]
        )

    def __getitem__(self, place: Place) -> Any:
        self._fetch([place])
        return self._read[place]

    def save(self, changed: Mapping[Place, Any]) -> None:
        self._read.update(changed)
        write_records(self._user, {place: record.tobytes() for place, record in changed.items()})
        self.state.record = self.learner.tobytes()
        self.state.save(update_fields=["record", "answers", "last_ms"])

    def _fetch(self, places: Iterable[Place]) -> None:
        if not (missing := {place for place in places if place not in self._read}):
            return
        self._read |= {place: np.zeros(1, _LAYOUTS[place[0]])[0] for place in missing}
        # Asked for each kind's own keys with OR, SQLite would walk through all of the learner's records.
        kinds, keys = map(set, zip(*missing, strict=True))
        for batch in batches(keys, 900):
            rows = ContextRecord.objects.owned_by(self._user).filter(kind__in=kinds, key__in=batch)
            for kind, key, value in rows.values_list("kind", "key", "value"):
                if (kind, key) in missing:
                    self._read[kind, key] = _unpacked(value, _LAYOUTS[kind])


def write_records(user: User, values: Mapping[Place, bytes]) -> None:
    ContextRecord.objects.bulk_create(
        (ContextRecord(owner=user, kind=kind, key=key, value=value) for (kind, key), value in values.items()),
        update_conflicts=True,
        update_fields=["value"],
        unique_fields=["owner", "kind", "key"],
    )


def with_stored_corrections(
    user: User, states: dict[int, MemoryState | None]
) -> dict[int, MemoryState | None]:
    """By source id. A tilt cannot be replayed from one card's history, so it is looked up."""
    if store := RecordStore.of(user):
        store._fetch((Kind.CARD, key) for key in states)
        for key, state in states.items():
            if state and (record := store[Kind.CARD, key])["answered"] == state.at_ms / DAY_MS:
                states[key] = state._replace(correction=Correction(*record["correction"].tolist()))
    return states


def _unpacked(value: bytes | memoryview, layout: np.dtype[Any]) -> Any:
    return np.frombuffer(bytearray(value), layout)[0]

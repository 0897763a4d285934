"""Reads and writes a learner's context records, the running statistics that the context models use."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from django.db.models import Subquery

from core.basics.batches import batches
from core.basics.days import DAY_MS
from core.models import Card, Review, User
from core.vocabulary import SchedulerName
from core.writes.writer import Writer
from scheduling.context_model_stats.rebuilds import has_context
from scheduling.memory.context import RECORDS_VERSION, records
from scheduling.memory.context.records import CardContext
from scheduling.memory.curves import Correction
from scheduling.memory.scheduler import MemoryState
from scheduling.models import ContextRecord, LearnerContext

Kind = ContextRecord.Kind
RecordId = tuple[int, int]  # A record is identified by its kind and its key.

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


class RecordStore:
    """A cache of one learner's context records.

    Changes to a record reach the database only through `save`.
    """

    def __init__(self, user: User, state: LearnerContext) -> None:
        self.state, self.learner = state, _unpacked(state.record, records.LEARNER)
        self._user = user
        self._read: dict[RecordId, Any] = {}
        self._unsaved: set[RecordId] = set()
        self._snapshot_answers: dict[RecordId, Review] = {}
        self.needs_rebuild = False  # This is set when an answer arrives out of order.

    @classmethod
    def of(cls, user: User) -> Self | None:
        """Return the learner's store, or None if the learner has no built records in the current layout."""
        if not has_context(user):
            return None
        state = LearnerContext.objects.filter(learner=user, version=RECORDS_VERSION).first()
        return cls(user, state) if state else None

    def read(self, cards: Sequence[Card]) -> None:
        """Load the card, note and cluster records of these cards into the cache."""
        self.fetch(record_id for card in cards for record_id in self.record_ids(card)[:2])
        self.fetch(
            record_id for card in cards if self.has_record(card) for record_id in self.record_ids(card)[2:]
        )

    def card_records(self, source_ids: Sequence[int]) -> list[Any]:
        self.fetch((Kind.CARD, key) for key in source_ids)
        return [self._read[Kind.CARD, key] for key in source_ids]

    def has_record(self, card: Card) -> bool:
        """Return whether the card's record holds at least one answer."""
        return bool(self[Kind.CARD, card.source_id]["answered"])

    def record_ids(self, card: Card) -> list[RecordId]:
        """Return the ids of the card's record and its note's record.

        If the card's record has been read, the ids of its clusters' records follow.
        """
        own = self._read.get((Kind.CARD, card.source_id))
        clusters = [] if own is None else zip(CLUSTERS, own["clusters"].tolist(), strict=True)
        return [(Kind.CARD, card.source_id), (Kind.NOTE, card.note_id or 0), *clusters]

    def context(self, card: Card) -> CardContext:
        """Return the records for the card.

        A card without a record is in no cluster, so it gets empty ones.
        """
        own, note, *clusters = self.record_ids(card)
        cluster_records = (
            [self[record_id] for record_id in clusters]
            if self.has_record(card)
            else np.zeros(2, records.CLUSTER)
        )
        return CardContext(self.learner, self[own], self[note], *cluster_records)

    def neighbour(self, card: Card) -> Any:
        """Return the card record whose source id is nearest to this card's, or None if there is none."""
        cards = ContextRecord.objects.owned_by(self._user).filter(kind=Kind.CARD)
        below = cards.filter(key__lt=card.source_id).order_by("-key").values("pk")[:1]
        above = cards.filter(key__gt=card.source_id).order_by("key").values("pk")[:1]
        known = [key for kind, key in self._unsaved if kind == Kind.CARD]
        stored = ContextRecord.objects.filter(pk__in=[Subquery(below), Subquery(above)])
        for key, value in stored.values_list("key", "value"):
            self._read.setdefault((Kind.CARD, key), _unpacked(value, records.CARD))
            known.append(key)
        before = max((key for key in known if key < card.source_id), default=None)
        after = min((key for key in known if key > card.source_id), default=None)
        return (
            None
            if (nearest := records.nearest(card.source_id, before, after)) is None
            else self[Kind.CARD, nearest]
        )

    def __getitem__(self, record_id: RecordId) -> Any:
        if record_id not in self._read:
            self.fetch([record_id])
        return self._read[record_id]

    def change(self, changed: Mapping[RecordId, Any]) -> None:
        self._read.update(changed)
        self._unsaved.update(changed)

    def add_snapshot(self, number: int, snapshot: Any, answer: Review) -> None:
        """Keep the records as they were before the answer. It need not have an id until `save` is called."""
        self.change({(Kind.UNDO, number): snapshot})
        self._snapshot_answers[Kind.UNDO, number] = answer

    def save(self, writer: Writer) -> None:
        if not self._unsaved:
            return
        for record_id, answer in self._snapshot_answers.items():
            self._read[record_id]["review"] = answer.pk
        write_records(writer, {record_id: self._read[record_id].tobytes() for record_id in self._unsaved})
        for record_id in self._snapshot_answers:
            del self._read[record_id]  # A snapshot is large, and only an undo reads it.
        self._unsaved, self._snapshot_answers = set(), {}
        self.state.record = self.learner.tobytes()
        writer.save(self.state, ["record", "answers", "last_ms"])

    def fetch(self, record_ids: Iterable[RecordId]) -> None:
        """Load these records into the cache together."""
        if not (missing := {record_id for record_id in record_ids if record_id not in self._read}):
            return
        self._read |= {record_id: np.zeros(1, _LAYOUTS[record_id[0]])[0] for record_id in missing}
        # The query filters kinds and keys separately, and surplus rows are dropped below. With one OR branch
        # for each kind, SQLite would scan all of the learner's records.
        kinds, keys = map(set, zip(*missing, strict=True))
        for batch in batches(keys, 900):
            rows = ContextRecord.objects.owned_by(self._user).filter(kind__in=kinds, key__in=batch)
            for kind, key, value in rows.values_list("kind", "key", "value"):
                if (kind, key) in missing:
                    self._read[kind, key] = _unpacked(value, _LAYOUTS[kind])


def write_records(writer: Writer, values: Mapping[RecordId, bytes]) -> None:
    writer.insert_or_update(
        [
            ContextRecord(owner_id=writer.user.pk, kind=kind, key=key, value=value)
            for (kind, key), value in values.items()
        ],
        unique=["owner_id", "kind", "key"],
    )


def with_stored_corrections(
    user: User, states: dict[int, MemoryState | None]
) -> dict[int, MemoryState | None]:
    """Add the stored context correction to each memory state in `states`, which is keyed by source id.

    A correction depends on other cards' answers, so replaying one card's history cannot reproduce it.
    """
    is_used = user.active_parameters and user.active_parameters.model == SchedulerName.CONTEXT
    if is_used and (store := RecordStore.of(user)):
        for (key, state), record in zip(states.items(), store.card_records(list(states)), strict=True):
            if state and record["answered"] == state.at_ms / DAY_MS:
                states[key] = state._replace(correction=Correction.of(record["correction"].tolist()))
    return states


def _unpacked(value: bytes | memoryview, layout: np.dtype[Any]) -> Any:
    return np.frombuffer(bytearray(value), layout)[0]

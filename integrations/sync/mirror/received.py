"""Collects what a device sends during a round, and applies it all at once."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from core.writes.writer import Writer
from integrations.sync.mirror.log import ID, Log, count_rows
from integrations.sync.mirror.steps import Arrival, reading_steps
from integrations.sync.mirror.store import Store, encode, live_entries
from integrations.sync.models import Round, RoundPart, Step
from integrations.sync.wire import limits
from integrations.sync.wire.collection_file import as_log_rows
from integrations.sync.wire.errors import BadRequest, TooLarge
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.rows import NoteRow


def keep_graves(round: Round, ids: Mapping[Kind, Sequence[int]]) -> None:
    _keep(round, RoundPart.Type.GRAVES, ids)


def keep_objects(round: Round, objects: Mapping[Kind, Sequence[tuple[int, Any]]]) -> None:
    """Keep checked objects, each given with its id, until the round finishes."""
    _keep(round, RoundPart.Type.OBJECTS, objects)


def _keep(round: Round, type: RoundPart.Type, by_kind: Mapping[Kind, Sequence[Any]]) -> None:
    if given := {int(kind): items for kind, items in by_kind.items() if items}:
        round.received_bytes += len(data := encode(given))
        round.received_objects += sum(len(items) for kind, items in given.items() if kind != Kind.REVIEW)
        if round.received_bytes > limits.ROUND_BYTES or round.received_objects > limits.ROUND_OBJECTS:
            raise TooLarge("This is too much for a normal sync.")
        round.parts.create(type=type, data=data)


def received_graves(round: Round) -> dict[Kind, set[int]]:
    ids = defaultdict[Kind, set[int]](set)
    for data in round.parts.filter(type=RoundPart.Type.GRAVES).values_list("data", flat=True):
        for kind, listed in json.loads(data).items():
            ids[Kind(int(kind))].update(listed)
    return ids


class Received:
    """Everything that the round has brought.

    A device sends a note or card only if its own version has won against the one that it was sent. The
    mirror therefore always takes it, so the two cannot differ after a tie.
    """

    def __init__(self, round: Round) -> None:
        self._round, self._mirror, self._store = round, round.mirror, Store(round.mirror)
        self._graves, self._log, self._steps = received_graves(round), Log(round.mirror), list[Step]()
        self._objects = defaultdict[Kind, dict[int, Any]](dict)
        log_parts = [as_log_rows([])]
        parts = round.parts.filter(type=RoundPart.Type.OBJECTS).order_by("pk")
        for data in parts.values_list("data", flat=True):
            for kind, pairs in json.loads(data).items():
                if int(kind) == Kind.REVIEW:
                    log_parts.append(as_log_rows([row for _, row in pairs]))
                else:
                    self._objects[Kind(int(kind))].update(pairs)
        self._log_rows = np.concatenate(log_parts)

    def ids(self, kind: Kind) -> set[int]:
        """Return the ids that the device has sent or deleted."""
        return {*self._graves[kind], *self._objects[kind]}

    def count(self, kind: Kind) -> int:
        """Return how many objects the mirror will have once the round is applied."""
        if kind == Kind.REVIEW:
            new_ids = {pk for pk in self._log_rows[:, ID].tolist() if self._log.get(pk) is None}
            return count_rows(self._mirror) + len(new_ids)
        self._store.load(kind, ids := self.ids(kind))
        replaced = sum(self._store.get(kind, pk) is not None for pk in ids)
        return live_entries(self._mirror, kind).count() - replaced + len(self._objects[kind])

    def prepare(self) -> None:
        """Work out everything that `save` writes.

        This needs no lock, as the mirror stays the same in a round.
        """
        mirror, changed = self._mirror, {kind: sorted(self.ids(kind)) for kind in Kind}
        for kind, ids in changed.items():
            self._store.load(kind, ids)
            for pk in self._graves[kind]:
                self._store.add_grave(kind, pk)
            for pk, value in self._objects[kind].items():
                self._store.put(kind, pk, value)
        self._check_notes()
        for row in self._log_rows.tolist():
            self._log.add(row)
        note_of_card = {pk: card[1] for pk, card in self._objects[Kind.CARD].items()}
        self._steps = list(reading_steps(mirror, mirror.generation, changed, note_of_card, self._log_rows))

    def save(self, writer: Writer) -> int:
        """Write the round to the mirror, and return how many steps the bridge has to read it."""
        mirror = self._mirror
        self._store.save(writer)
        self._log.save()
        known_before = mirror.sync_number - max(0, mirror.usn - self._round.min_usn)
        for step in self._steps:
            step.arrival = Arrival(mirror.sync_number, known_before, False, writer.feed.revision)
        return len(Step.objects.bulk_create(self._steps))

    def _check_notes(self) -> None:
        """A note that does not fit its note type would make every sync of the other devices fail."""
        for note in map(NoteRow._make, self._objects[Kind.NOTE].values()):
            note_type = self._store.get(Kind.NOTE_TYPE, note.mid)
            if note_type is None or len(note_type["flds"]) != len(note.fields):
                raise BadRequest("A note does not fit its note type.")

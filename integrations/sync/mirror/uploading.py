"""Replaces the mirror with an uploaded collection, and goes back to the state before that.

Either way the bridge then merges the mirror into our tables, so no history is deleted.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from core.basics.batches import batches
from core.basics.days import now_ms
from core.basics.errors import Conflict
from core.models import User
from core.writes.chunks import Chunks
from core.writes.writer import Writer
from integrations.sync.mirror.log import ID, USN, as_blocks
from integrations.sync.mirror.pending import start_bridge, waiting_steps
from integrations.sync.mirror.rounds import count_as_synced, end_round
from integrations.sync.mirror.steps import Arrival, reading_steps
from integrations.sync.mirror.store import encode, live_entries, save_entries
from integrations.sync.models import Device, Entry, Link, LogBlock, Mirror, Step
from integrations.sync.wire.collection_file import Header, LogRows, as_log_rows, open_upload
from integrations.sync.wire.kinds import METADATA_KINDS, Kind

_ENTRIES_PER_CHUNK, _PACKED_ROWS_PER_CHUNK = 2000, 100
_OVERTAKEN = "Another sync was under way, so nothing has changed. Please try again."


def upload(device: Device, path: Path) -> None:
    """Raise `BadFile` or `Conflict` with a message for the user."""
    with open_upload(path) as file, _replacing(device.owner) as replacement:
        header = file.header
        replacement.store_objects(file.objects())
        log = file.log()
        log = log[np.unique(log[:, ID], return_index=True)[1]]
        log[:, USN] = 0
        replacement.store(as_blocks(replacement.mirror, replacement.generation, log))
        # Devices with a lower `usn` need a full sync anyway, so the stored objects can all have the `usn` 0.
        replacement.queue_reading(_known_before(replacement.mirror, device, header), log)
        had_cards = live_entries(replacement.mirror, Kind.CARD).exists()
        with replacement.taking_effect(header) as (mirror, earlier):
            mirror.before_upload = earlier | {
                "device": device.name,
                "uploaded_ms": now_ms(),
                "had_cards": had_cards,
            }
            count_as_synced(mirror, device)


def restore_state_before_upload(user: User) -> None:
    """Make the earlier generation current again. Every device then needs a full sync."""
    if not Mirror.objects.filter(pk=user.pk, before_upload__isnull=False).exists():
        raise Conflict("There is no upload to undo.")
    with _replacing(user) as replacement:
        if (earlier := replacement.mirror.before_upload) is None:
            raise Conflict(_OVERTAKEN)
        replacement.use_stored_generation(earlier["generation"])
        # What the upload has changed or deleted counts as known, and is undone. Later changes stay.
        replacement.queue_reading(earlier["sync_number"] + 1, as_log_rows([]), is_undo=True)
        header = Header(**earlier["header"])
        changed_ms = max(now_ms(), replacement.mirror.modified_ms + 1, replacement.mirror.schema_ms + 1)
        header = replace(header, usn=header.usn + 1, modified_ms=changed_ms, schema_ms=changed_ms)
        with replacement.taking_effect(header) as (mirror, _):
            mirror.before_upload = None
            mirror.sync_number += 1
            mirror.save()


def _known_before(mirror: Mirror, device: Device, header: Header) -> int:
    """Return the sync number below which the uploaded collection is known to have had every change.

    The device may have replaced its collection since its last sync, for example with a backup. The file's own
    `usn` shows that. The device raises it by one just before an upload.
    """
    if header.created_s != mirror.created_s:
        return 0
    return max(0, min(device.sync_number, mirror.sync_number - (mirror.usn - (header.usn - 1))))


def _first_unreceived_usn(mirror: Mirror, known_before: int) -> int:
    """A device that has not synced since the last upload lacks its objects too, whose `usn` is 0."""
    if known_before <= (mirror.before_upload or {}).get("sync_number", 0):
        return 0
    return mirror.usn - (mirror.sync_number - known_before)


@contextmanager
def _replacing(user: User) -> Iterator["_Replacement"]:
    replacement = _Replacement(user)
    try:
        yield replacement
    finally:
        replacement.queue_cleanup()


class _Replacement:
    """Prepares another generation in short transactions. The mirror ignores it until it takes effect."""

    def __init__(self, user: User) -> None:
        self._user, self._chunks = user, Chunks(user)
        with self._chunks.writing() as writer:
            self._revision, self.mirror = writer.feed.revision, Mirror.objects.get(pk=user.pk)
            self.generation = self.mirror.newest_generation = self.mirror.newest_generation + 1
            self.mirror.save(update_fields=["newest_generation"])
        self._ids = defaultdict[Kind, list[int]](list)
        self._note_of_card: dict[int, int] = {}

    def store_objects(self, objects: Iterable[tuple[Kind, int, Any]]) -> None:
        blank = Entry(owner_id=self._user.pk, generation=self.generation, usn=0, is_grave=False)

        def entries() -> Iterator[Entry]:
            for kind, pk, value in objects:
                self._remember(kind, pk, value)
                entry = copy(blank)  # Copying is several times as fast as Django's model constructor.
                entry.kind, entry.anki_id, entry.data = int(kind), pk, encode(value)
                yield entry

        self._in_chunks(entries(), _ENTRIES_PER_CHUNK, save_entries)

    def store(self, rows: Iterable[LogBlock] | Iterable[Step]) -> None:
        self._in_chunks(rows, _PACKED_ROWS_PER_CHUNK, lambda _, part: type(part[0]).objects.bulk_create(part))

    def use_stored_generation(self, generation: int) -> None:
        self.generation, earlier = generation, Mirror(pk=self._user.pk, generation=generation)
        with self._writing():
            waiting_steps(earlier).delete()
        for kind in (Kind.SETTINGS, *METADATA_KINDS, Kind.NOTE):
            self._ids[kind] = list(live_entries(earlier, kind).values_list("anki_id", flat=True))
        for entry in live_entries(earlier, Kind.CARD).iterator():
            self._remember(Kind.CARD, entry.anki_id, entry.value)

    def queue_reading(self, known_before: int, log: LogRows, *, is_undo: bool = False) -> None:
        """Queue every object, and every one that the bridge knows and that this generation lacks."""
        linked = Link.objects.owned_by(self._user).exclude(since=None)
        ids = {
            kind: sorted({*self._ids[kind], *linked.filter(kind=kind).values_list("anki_id", flat=True)})
            for kind in (Kind.SETTINGS, *METADATA_KINDS, Kind.NOTE, Kind.CARD)
        }
        steps = list(reading_steps(self.mirror, self.generation, ids, self._note_of_card, log))
        if self.mirror.sync_number and not is_undo:
            unreceived_usn = _first_unreceived_usn(self.mirror, known_before)
            steps.append(
                Step(
                    owner=self._user,
                    generation=self.generation,
                    stage=Step.Stage.CARRY_OVER,
                    items=[unreceived_usn],
                )
            )
        for step in steps:
            step.arrival = Arrival(self.mirror.sync_number, known_before, True, self._revision, is_undo)
        self.store(steps)

    @contextmanager
    def taking_effect(self, header: Header) -> Iterator[tuple[Mirror, dict[str, Any]]]:
        """Yield the changed mirror, which the caller saves, and what it takes to go back."""
        with self._writing():
            mirror = Mirror.objects.get(pk=self._user.pk)
            # Answers that the bridge has not read yet would be lost with the earlier generation.
            has_unread = waiting_steps(mirror).filter(stage__lte=Step.Stage.FINISH_READING).exists()
            if has_unread or mirror.sync_number != self.mirror.sync_number:
                raise Conflict(_OVERTAKEN)
            end_round(mirror)
            waiting_steps(mirror).delete()
            before = Header(mirror.usn, mirror.modified_ms, mirror.schema_ms, mirror.created_s)
            earlier = {
                "generation": mirror.generation,
                "sync_number": mirror.sync_number,
                "header": asdict(before),
            }
            vars(mirror).update(asdict(header), generation=self.generation, own_settings={}, left_out={})
            mirror.usn = max(1, mirror.usn)
            mirror.bridged_revision = mirror.metadata_revision = None
            mirror.queued_steps = waiting_steps(mirror).count()
            yield mirror, earlier

    def queue_cleanup(self) -> None:
        with self._chunks.writing():
            mirror = Mirror.objects.get(pk=self._user.pk)
            if mirror.newest_generation == self.mirror.newest_generation:
                mirror.newest_generation += 1  # The rows of a failed upload may now be discarded too.
                mirror.save(update_fields=["newest_generation"])
            stage = Step.Stage.DISCARD_GENERATIONS
            Step.objects.create(owner=self._user, generation=mirror.generation, stage=stage, items=[])
            start_bridge(self._user)

    def _remember(self, kind: Kind, pk: int, value: Any) -> None:
        self._ids[kind].append(pk)
        if kind == Kind.CARD:
            self._note_of_card[pk] = value[1]

    def _in_chunks(
        self, items: Iterable[Any], size: int, save: Callable[[Writer, list[Any]], object]
    ) -> None:
        for part in batches(items, size):
            with self._writing() as writer:
                save(writer, part)

    @contextmanager
    def _writing(self) -> Iterator[Writer]:
        with self._chunks.writing() as writer:
            is_newest = {"pk": self._user.pk, "newest_generation": self.mirror.newest_generation}
            if not Mirror.objects.filter(**is_newest).exists():
                raise Conflict(_OVERTAKEN)
            yield writer

"""Writes the whole mirror to a file for a full download."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from collection.editing.stock import find_note_type
from collection.exporting.collection_reader import note_type_record
from collection.formats.anki.calendar import day_zero
from collection.formats.anki.note_types import write_note_type
from core.basics.days import now_ms
from core.collection_rules.notes import next_new_position
from core.writes.writer import writing
from integrations.sync.mirror.log import blocks_of, unpack
from integrations.sync.mirror.rounds import Caller, begin_round, count_as_synced, in_round
from integrations.sync.mirror.store import Store, entries_of
from integrations.sync.models import Mirror
from integrations.sync.wire.collection_file import Download, Header
from integrations.sync.wire.kinds import METADATA_KINDS, Kind
from integrations.sync.wire.rows import I64, NoteRow

_ENTRIES_PER_QUERY = 2000


def download(caller: Caller, path: Path) -> None:
    """The file is written inside a round, so that the mirror stays the same without the learner's lock."""
    user = caller.device.owner
    with writing(user) as writer:
        mirror = begin_round(caller, 0).mirror
        store = Store(mirror)
        if not store.all(Kind.NOTE_TYPE):  # Anki cannot add a note without one.
            basic = write_note_type(note_type_record(find_note_type(user, "Basic")), now_ms(), {})
            store.put(Kind.NOTE_TYPE, basic["id"], basic)
        if store.save(writer) or not mirror.modified_ms:
            mirror.mark_modified(now_ms())
            mirror.save()
    # The device would otherwise take today for a new day, and unbury all cards.
    today = user.calendar.day_of(now_ms()) - day_zero(mirror.created_s, store.settings, user.calendar.zone)
    Download(
        Header(mirror.usn + 1, mirror.modified_ms, mirror.schema_ms, mirror.created_s),
        store.settings | {"lastUnburied": max(0, today), "nextPos": min(next_new_position(user), 2**31 - 1)},
        {kind: list(store.all(kind).values()) for kind in METADATA_KINDS},
        list(store.all(Kind.TAG).values()),
        map(NoteRow._make, _values(mirror, Kind.NOTE)),
        _values(mirror, Kind.CARD),
        map(unpack, blocks_of(mirror).values_list("rows", flat=True)),
    ).write(path)
    with in_round(caller) as (_, round):
        round.delete()
        round.mirror.usn += 1
        count_as_synced(round.mirror, caller.device)


def _values(mirror: Mirror, kind: Kind) -> Iterator[Any]:
    entries, next_id = entries_of(mirror, kind).order_by("anki_id"), I64.start
    while batch := list(entries.filter(anki_id__gte=next_id)[:_ENTRIES_PER_QUERY]):
        yield from (entry.value for entry in batch if not entry.is_grave)
        next_id = batch[-1].anki_id + 1

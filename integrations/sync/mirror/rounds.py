"""The calls of a normal sync. They only collect what the device sends, until `finish` applies all of it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any, NamedTuple

from django.utils import timezone

from collection.formats.anki.metadata import Json
from core.accounts.services import digest
from core.basics.batches import batches
from core.basics.days import now_ms
from core.models.lookups import id_in
from core.writes.writer import Writer, writing
from integrations.sync.mirror.changes import exchange_changes
from integrations.sync.mirror.log import ID, USN, blocks_of, unpack
from integrations.sync.mirror.pending import start_bridge, waiting_steps
from integrations.sync.mirror.received import Received, keep_graves, keep_objects, received_graves
from integrations.sync.mirror.sanity import DELETION_UNDONE, may_finish, our_counts
from integrations.sync.mirror.store import graves, live_entries
from integrations.sync.models import Device, Entry, LogBlock, Mirror, Round, RoundPart
from integrations.sync.wire import rows
from integrations.sync.wire.errors import BadRequest, Busy, RoundEnded
from integrations.sync.wire.kinds import GRAVE_LISTS, Kind

_ENTRIES_PER_CHUNK, _BLOCKS_PER_CHUNK = 1000, 5


class Caller(NamedTuple):
    device: Device
    key: str
    round_id: str  # The device chooses this, and sends it with every call of one sync.


def end_round(mirror: Mirror) -> None:
    Round.objects.filter(mirror=mirror).delete()


def begin_round(caller: Caller, min_usn: int) -> Round:
    """Open a round in place of any other, whose device then gets an error. The caller holds the lock."""
    mirror = Mirror.objects.get(pk=caller.device.owner_id)
    if waiting_steps(mirror).exists():
        raise Busy("The bridge has not finished yet.")
    end_round(mirror)
    return Round.objects.create(
        mirror=mirror, device=caller.device, digest=digest(caller.round_id), min_usn=min_usn
    )


def round_of(caller: Caller) -> Round:
    own = Round.objects.filter(device=caller.device, digest=digest(caller.round_id))
    if (round := own.select_related("mirror").first()) is None:
        raise RoundEnded("This sync is not open.")
    return round


@contextmanager
def in_round(caller: Caller, *, unchanged_since: Round | None = None) -> Iterator[tuple[Writer, Round]]:
    """Take the lock. A caller that has read the round without it passes that as `unchanged_since`."""
    with writing(caller.device.owner) as writer:
        round = round_of(caller)
        if unchanged_since and (round.pk, round.active_at) != (unchanged_since.pk, unchanged_since.active_at):
            raise RoundEnded("Another call of this sync has come in between.")
        yield writer, round
        if round.pk:
            round.save()


def count_as_synced(mirror: Mirror, device: Device, message: str = "") -> None:
    """Record that the device now has everything, and save the mirror."""
    mirror.sync_number += 1
    mirror.save()
    Device.objects.filter(pk=device.pk).update(
        sync_number=mirror.sync_number, synced_at=timezone.now(), message=message
    )


def start(caller: Caller, request: Json) -> Json:
    with writing(caller.device.owner):
        round = begin_round(caller, rows.integer(request.get("minUsn"), rows.I32))
        mirror, unreceived = round.mirror, {"usn__gte": round.min_usn}
        if caller.device.schema_ms != mirror.schema_ms:
            raise RoundEnded("Another device has uploaded its collection since this sync began.")
        entry_ids = [
            pk
            for kind in (Kind.NOTE, Kind.CARD)
            for pk in live_entries(mirror, kind).filter(**unreceived).values_list("pk", flat=True)
        ]
        block_ids = blocks_of(mirror).filter(**unreceived).values_list("pk", flat=True)
        chunks = zip_longest(batches(entry_ids, _ENTRIES_PER_CHUNK), batches(block_ids, _BLOCKS_PER_CHUNK))
        RoundPart.objects.bulk_create(
            RoundPart(round=round, type=RoundPart.Type.TO_SEND, data=json.dumps(ids)) for ids in chunks
        )
        return {
            name: list(graves(mirror, kind).filter(**unreceived).values_list("anki_id", flat=True))
            for name, kind in GRAVE_LISTS.items()
        }


def apply_graves(caller: Caller, request: Json) -> None:
    ids = {kind: list(map(rows.integer, _list_in_chunk(request, name))) for name, kind in GRAVE_LISTS.items()}
    with in_round(caller) as (_, round):
        keep_graves(round, ids)


def apply_changes(caller: Caller, request: Json) -> Json:
    with in_round(caller) as (_, round):
        return exchange_changes(round, request.get("changes"))


def chunk(caller: Caller, request: Json) -> Json:
    with in_round(caller) as (_, round):
        parts = round.parts.filter(type=RoundPart.Type.TO_SEND)
        if (part := parts.order_by("pk").first()) is None:
            return {"done": True}
        entry_ids, block_ids = (ids or [] for ids in json.loads(part.data))
        part.delete()
        deleted = received_graves(round)
        entries = [
            entry
            for entry in Entry.objects.filter(id_in("pk", entry_ids))
            if entry.anki_id not in deleted[Kind(entry.kind)]
        ]
        logs = map(unpack, LogBlock.objects.filter(pk__in=block_ids).values_list("rows", flat=True))
        return {
            "done": not parts.exists(),
            "notes": [rows.note_to_wire(each.value, each.usn) for each in entries if each.kind == Kind.NOTE],
            "cards": [rows.card_to_wire(each.value, each.usn) for each in entries if each.kind == Kind.CARD],
            "revlog": [row for log in logs for row in log[log[:, USN] >= round.min_usn].tolist()],
        }


def apply_chunk(caller: Caller, request: Json) -> None:
    objects: dict[Kind, list[tuple[int, Any]]] = {
        Kind.NOTE: [(row.id, row) for row in map(rows.note_from_wire, _list_in_chunk(request, "notes"))],
        Kind.CARD: [(row.id, row) for row in map(rows.card_from_wire, _list_in_chunk(request, "cards"))],
        Kind.REVIEW: [
            (row[ID], row) for row in map(rows.log_row_from_wire, _list_in_chunk(request, "revlog"))
        ],
    }
    with in_round(caller) as (_, round):
        keep_objects(round, objects)


def sanity_check(caller: Caller, request: Json) -> Json:
    received = Received(earlier := round_of(caller))
    counts = our_counts(received)
    with in_round(caller, unchanged_since=earlier) as (_, round):
        if not (is_sane := may_finish(round, received, counts, request.get("client"))):
            round.delete()
    return {"status": "ok" if is_sane else "bad", "c": request["client"], "s": counts}


def finish(caller: Caller, request: Json) -> int:
    received = Received(earlier := round_of(caller))
    received.prepare()
    with in_round(caller, unchanged_since=earlier) as (writer, round):
        mirror = round.mirror
        mirror.queued_steps = received.save(writer)
        if mirror.queued_steps:
            start_bridge(writer.user)
        round.delete()
        mirror.usn += 1
        mirror.mark_modified(now_ms())
        modified_ms = mirror.modified_ms
        if round.has_more_to_send:
            mirror.mark_modified(now_ms())
        count_as_synced(mirror, caller.device, DELETION_UNDONE if round.has_more_to_send else "")
        return modified_ms


def abort(caller: Caller, request: Json) -> None:
    """When the user cancels, this call has another round id, so only the device counts."""
    with writing(caller.device.owner):
        Round.objects.filter(device=caller.device).delete()


def _list_in_chunk(request: Json, name: str) -> list[Any]:
    if isinstance(lists := request.get("chunk"), dict) and isinstance(items := lists.get(name, []), list):
        return items
    raise BadRequest("The chunk is malformed.")

"""The sanity check near the end of a round, which compares how many objects each side has.

If it fails, the device needs a full sync. One difference is expected, and is repaired instead. A device keeps
the grave of a deleted object for ever, and never sends a second one. So if the object comes back, for example
through an undo, and is then deleted on that device, only the counts show it.
"""

import logging
from typing import Any

from integrations.sync.mirror.received import Received, keep_graves
from integrations.sync.mirror.store import live_entries
from integrations.sync.models import Round
from integrations.sync.wire.errors import BadRequest
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.rows import integer

logger = logging.getLogger(__name__)

DELETION_UNDONE = (
    "Some cards that you deleted here have come back. They had been deleted and restored before, and "
    "Anki does not report a second deletion. Please delete them on the srsweb site."
)
# The counts also hold the due cards at position 0 and the graves at position 4, which are not compared.
_POSITIONS = {Kind.CARD: 1, Kind.NOTE: 2, Kind.REVIEW: 3, Kind.NOTE_TYPE: 5, Kind.DECK: 6, Kind.PRESET: 7}


def our_counts(received: Received) -> list[Any]:
    counts: list[Any] = [[0, 0, 0], *[0] * 7]
    for kind, position in _POSITIONS.items():
        counts[position] = received.count(kind)
    return counts


def may_finish(round: Round, received: Received, counts: list[Any], client: Any) -> bool:
    if not isinstance(client, list) or len(client) != len(counts):
        raise BadRequest("The counts are malformed.")
    differences = {
        kind: counts[position] - integer(client[position]) for kind, position in _POSITIONS.items()
    }
    missing = {kind: count for kind, count in differences.items() if count}
    if not missing or _repair(round, received, missing):
        return True
    logger.warning("A device of user %s needs a full sync. It lacks: %s", round.mirror.pk, missing)
    return False


def _repair(round: Round, received: Received, missing: dict[Kind, int]) -> bool:
    """Account for the missing objects with those that have returned, and return whether that was possible."""
    mirror = round.mirror
    returned = {
        kind: live_entries(mirror, kind).filter(has_returned=True, usn__lt=round.min_usn) for kind in missing
    }
    candidates = {
        kind: sorted(set(entries.values_list("anki_id", flat=True)) - received.ids(kind))
        for kind, entries in returned.items()
    }
    if not all(0 < count <= len(candidates[kind]) for kind, count in missing.items()):
        return False
    if all(count == len(candidates[kind]) for kind, count in missing.items()):
        keep_graves(round, candidates)
    else:  # There is no telling which were deleted, so the device gets them all again at its next sync.
        for entries in returned.values():
            entries.update(usn=mirror.usn + 1)
        round.has_more_to_send = True
    return True

"""The three-way merge between one of our rows and its object in the mirror.

Both are reduced to values under the same keys, such as "flag" or "schedule". A link holds both sets of values
as they were last bridged. Only a key that has changed on one side is written to the other, so whatever one
side cannot express stays as it is.
"""

from collections.abc import Collection, Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from core.collection_rules.merging import field_digest
from integrations.sync.mirror.steps import Arrival
from integrations.sync.models import Link

Values = dict[str, Any]  # Every value must come back equal from JSON, so it is never a tuple.
_KEPT_CHANGES = 4
_LONGEST_KEPT_TEXT = 40
_MISSING = object()


class Verdict(Enum):
    CHANGED = auto()  # Only the device has changed the value.
    CONFLICT = auto()  # It has also changed here, or on another device, without this device knowing.
    OUTDATED = auto()  # The device has sent an earlier value along with some other change.


class Difference(NamedTuple):
    verdict: Verdict
    base: Any  # This is the value that the device started from, or None if that is unknown.


def shortened(value: Any) -> Any:
    """Return a digest in place of a long text, so that links stay small."""
    return field_digest(value) if isinstance(value, str) and len(value) > _LONGEST_KEPT_TEXT else value


def differences(
    link: Link, ours: Values, theirs: Values, mod: int, arrival: Arrival
) -> dict[str, Difference]:
    """Judge each value that a device has sent and that the mirror did not have before."""
    has_common_base = link.since is not None and link.since < arrival.known_before
    found = {}
    for key, value in theirs.items():
        if link.theirs.get(key, _MISSING) == value:
            continue
        unseen = [before for number, before in link.earlier.get(key, ()) if number >= arrival.known_before]
        if not has_common_base:
            found[key] = Difference(Verdict.OUTDATED if mod <= link.mod else Verdict.CONFLICT, None)
        elif unseen:
            found[key] = Difference(Verdict.OUTDATED if value == unseen[0] else Verdict.CONFLICT, unseen[0])
        else:
            is_changed_here = ours.get(key) != link.ours.get(key)
            found[key] = Difference(
                Verdict.CONFLICT if is_changed_here else Verdict.CHANGED, link.theirs.get(key)
            )
    return found


def keys_to_take(found: dict[str, Difference]) -> set[str]:
    """Return the keys that the device has really changed.

    It wins a conflict unless the caller knows better.
    """
    return {key for key, difference in found.items() if difference.verdict != Verdict.OUTDATED}


def record_reading(
    link: Link, ours: Values, theirs: Values, mod: int, taken: Collection[str], number: int
) -> bool:
    """Update the base after the `taken` keys were written to our row, which now has the values `ours`.

    Any other key that the device has sent anew is removed from the base, so that ours is sent again. Return
    whether there is such a key.
    """
    refused = {key for key, value in theirs.items() if link.theirs.get(key, _MISSING) != value} - set(taken)
    kept = {key: value for key, value in link.ours.items() if key not in refused}
    link.ours = kept | {key: ours[key] for key in taken if key in ours}
    _record_theirs(link, theirs, mod, number)
    return bool(refused)


def keys_to_send(link: Link, ours: Values, theirs: Values, always: Iterable[str] = ()) -> set[str]:
    """Return the keys that have changed here and that differ in the mirror.

    Keys in `always` need only differ.
    """
    changed = {key for key, value in ours.items() if link.ours.get(key, _MISSING) != value}
    return {key for key in changed.union(always) if ours[key] != theirs.get(key, _MISSING)}


def record_sending(link: Link, ours: Values, theirs: Values, mod: int, number: int) -> None:
    link.ours = ours
    _record_theirs(link, theirs, mod, number)


def forget_base(link: Link) -> None:
    """Record that one side no longer has the object."""
    link.since, link.mod, link.ours, link.theirs, link.earlier = None, 0, {}, {}, {}


def record_deletion(link: Link, number: int) -> None:
    forget_base(link)
    link.deleted_in = number


def has_missed_deletion(link: Link | None, arrival: Arrival) -> bool:
    """Return whether an upload has the object only because its device was never told of the deletion."""
    if link is None or link.since is not None or link.deleted_in is None or arrival.is_undo:
        return False
    return arrival.is_upload and 0 < arrival.known_before <= link.deleted_in


def _record_theirs(link: Link, theirs: Values, mod: int, number: int) -> None:
    earlier = dict(link.earlier)
    for key, before in link.theirs.items():
        changes = earlier.get(key, [])
        if theirs.get(key) != before and not (changes and changes[-1][0] == number):
            earlier[key] = [*changes, [number, before]][-_KEPT_CHANGES:]
    link.theirs, link.earlier, link.mod = theirs, earlier, mod
    if link.since is None:
        link.since = number

"""Stores the earlier fields of a note as the difference from its later fields, so that a record is small."""

import hashlib
import json
from bisect import bisect
from collections.abc import Sequence
from itertools import chain, repeat

# A patch gives the lengths of the unchanged start and end of a field, and the earlier text between them.
Patch = tuple[int, int, str]


def checksum(fields: Sequence[str]) -> str:
    """Identify the later fields. Patches may only be applied to fields with the same checksum."""
    return hashlib.blake2b(json.dumps(fields).encode(), digest_size=12).hexdigest()


def patches_between(earlier: Sequence[str], later: Sequence[str]) -> list[Patch]:
    return [_patch(old, new) for old, new in zip(earlier, chain(later, repeat("")), strict=False)]


def earlier_fields(later: Sequence[str], patches: Sequence[Patch]) -> list[str]:
    return [
        new[:start] + middle + new[len(new) - end :]
        for (start, end, middle), new in zip(patches, chain(later, repeat("")), strict=False)
    ]


def _patch(old: str, new: str) -> Patch:
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    return start, end, old[start : len(old) - end]


def _common_start(one: str, other: str) -> int:
    """Return the length of the common start. A binary search is faster than a loop over the characters."""
    if one == other:
        return len(one)
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect(lengths, False, key=lambda length: one[:length] != other[:length])

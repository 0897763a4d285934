"""Treats the nested JSON of a note type, preset or deck as values under keys such as "new.perDay"."""

from collections.abc import Collection, Iterable, Iterator
from copy import deepcopy
from typing import Any

from collection.formats.anki.metadata import Json
from integrations.sync.bridge.merging import Values, shortened


def flattened(value: Json, ignored: Collection[str]) -> Values:
    """`ignored` names keys at any depth."""
    return dict(_leaves(value, "", {"id", "mod", "usn", *ignored}))


def _leaves(value: Json, prefix: str, ignored: Collection[str]) -> Iterator[tuple[str, Any]]:
    for key, each in value.items():
        if key in ignored:
            continue
        if isinstance(each, list) and each and isinstance(each[0], dict):
            each = dict(enumerate(each))
        if isinstance(each, dict):
            yield from _leaves(each, f"{prefix}{key}.", ignored)
        else:
            yield f"{prefix}{key}", shortened(each)


def patched(target: Json, source: Json, keys: Iterable[str]) -> Json:
    """Return a copy of `target` in which these keys have the values of `source`."""
    result = deepcopy(target)
    for key in keys:
        *parents, last = key.split(".")
        inside_result: Any = result
        inside_source: Any = source
        for part in parents:
            index = int(part) if part.isdecimal() else part
            inside_result, inside_source = inside_result[index], inside_source[index]
        inside_result[last] = inside_source[last]
    return result

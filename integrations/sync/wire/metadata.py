"""Checks the note types, presets, decks and settings that a device sends, and names tags."""

import hashlib
from collections.abc import Container, Mapping
from datetime import UTC
from typing import Any

from collection.formats.anki.calendar import day_zero
from collection.formats.anki.decks import read_deck
from collection.formats.anki.metadata import Json
from collection.formats.anki.note_types import read_note_type
from collection.formats.anki.presets import read_preset
from collection.formats.read_errors import as_bad_file
from collection.formats.warnings import Warnings
from core.text.plain import fold
from integrations.sync.wire.errors import BadRequest
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.rows import integer

_REQUIRED: dict[Kind, dict[str, type]] = {
    Kind.NOTE_TYPE: {"css": str, "flds": list, "tmpls": list},
    Kind.PRESET: {"new": dict, "rev": dict, "lapse": dict},
    Kind.DECK: {"newToday": list, "revToday": list, "lrnToday": list, "timeToday": list},
}


def checked(kind: Kind, value: Any) -> Json:
    """Return the object, or refuse it if the bridge or another device could not read it."""
    required = _REQUIRED[kind] | {"name": str}
    if not isinstance(value, dict) or not all(isinstance(value.get(k), t) for k, t in required.items()):
        raise BadRequest("A note type, preset or deck lacks a required key.")
    with as_bad_file():
        if kind == Kind.NOTE_TYPE:
            read_note_type(value, {})
        elif kind == Kind.PRESET:
            read_preset(value, Warnings())
        else:
            read_deck(value)
            for key in required.keys() - {"name"}:
                _, _ = map(integer, value[key])
    return value | {"id": integer(value.get("id")), "mod": integer(value.get("mod", 0))}


def checked_settings(settings: Any, created_s: Any) -> Json:
    if not isinstance(settings, dict):
        raise BadRequest("The settings are malformed.")
    with as_bad_file():
        day_zero(integer(created_s, range(2**33)), settings, UTC)
    return settings


def tag_id(name: str) -> int:
    """Tags have no id in Anki, so the mirror uses a hash of the name. Case is ignored, as it is in Anki."""
    return int.from_bytes(hashlib.blake2b(fold(name).encode(), digest_size=7).digest())


def unique_name(name: str, folded_names: Container[str]) -> str:
    """Anki's decks and note types need distinct names, and Anki itself adds plus signs to get them."""
    while fold(name) in folded_names:
        name += "+"
    return name


def is_filtered(deck: Mapping[str, Any]) -> bool:
    return bool(deck.get("dyn"))

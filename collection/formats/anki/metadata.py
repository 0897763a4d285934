"""Reads a collection's settings, note types, decks and presets into the JSON structure of schema 11."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Any

from collection.formats.anki import values
from collection.formats.anki.decks import deck_from_protobuf
from collection.formats.anki.note_types import (
    field_from_protobuf,
    note_type_from_protobuf,
    template_from_protobuf,
)
from collection.formats.anki.presets import preset_from_protobuf
from collection.formats.anki.protobuf import Message

Json = dict[str, Any]


@dataclass(frozen=True)
class Metadata:
    created_s: int
    modified_s: int
    config: Json
    note_types: list[Json]
    decks: list[Json]
    presets: list[Json]


def read_metadata(db: sqlite3.Connection, tables: set[str]) -> Metadata:
    """Read each kind of metadata from wherever this collection stores it.

    Between schemas 11 and 18, Anki moved the kinds from JSON columns into tables, at different versions.
    """
    query = "select crt, cast(mod as integer), conf, models, decks, dconf from col"
    created_s, modified_ms, *columns = db.execute(query).fetchone()
    config, models, decks, presets = (json.loads(column or "{}") for column in columns)
    if "config" in tables:
        config |= {
            key: json.loads(value) for key, value in db.execute("select key, val from config") if value
        }
    return Metadata(
        int(created_s),
        values.clamped_int(modified_ms, values.LAST_MS) // 1000,
        config,
        _entries_with_ids(models) or (_note_types(db) if "notetypes" in tables else []),
        _entries_with_ids(decks) or (_decks(db) if "decks" in tables else []),
        _entries_with_ids(presets) or (_presets(db) if "deck_config" in tables else []),
    )


def _entries_with_ids(by_id: dict[str, Json]) -> list[Json]:
    return [entry | {"id": int(key)} for key, entry in by_id.items()]


def _note_types(db: sqlite3.Connection) -> list[Json]:
    models = {
        pk: {
            **note_type_from_protobuf(Message(config)),
            "id": pk,
            "name": name,
            "mod": mod,
            "flds": [],
            "tmpls": [],
        }
        for pk, name, mod, config in db.execute("select id, name, mtime_secs, config from notetypes")
    }
    for table, key, from_protobuf in (
        ("fields", "flds", field_from_protobuf),
        ("templates", "tmpls", template_from_protobuf),
    ):
        for pk, name, config in db.execute(f"select ntid, name, config from {table} order by ntid, ord"):
            if pk in models:
                entries = models[pk][key]
                entries.append(from_protobuf(Message(config)) | {"name": name, "ord": len(entries)})
    return list(models.values())


def _decks(db: sqlite3.Connection) -> list[Json]:
    return [
        deck_from_protobuf(Message(common), Message(kind))
        | {"id": pk, "name": name.replace("\x1f", "::"), "mod": mod}
        for pk, name, mod, common, kind in db.execute("select id, name, mtime_secs, common, kind from decks")
    ]


def _presets(db: sqlite3.Connection) -> list[Json]:
    return [
        # Schema 14 has this table, but stores JSON in it instead of protobuf.
        (json.loads(config) if config[:2] in (b'{"', '{"') else preset_from_protobuf(Message(config)))
        | {"id": pk, "name": name, "mod": mod}
        for pk, name, mod, config in db.execute("select id, name, mtime_secs, config from deck_config")
    ]

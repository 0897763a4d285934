"""Bridges note types.

A normal sync cannot add, remove or reorder the fields or templates of a note type. After such a change the
bridge sends a new note type and moves the notes to it, so no device needs a full sync. The earlier note type
stays on the devices, where notes that have not been synced yet may still use it.
"""

from dataclasses import asdict, replace
from typing import Any

from collection.exporting.collection_reader import note_type_record
from collection.formats.anki.metadata import Json
from collection.formats.anki.note_types import read_note_type, write_note_type
from collection.formats.records import NoteTypeRecord
from core.collection_rules.merging_types import ORIGINAL_NAME, Entry, original_names
from core.models import NoteType
from core.text.plain import fold
from core.vocabulary import NoteKind
from integrations.sync.bridge import merging
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.merging import Values
from integrations.sync.bridge.moving_notes import queue_moving_notes
from integrations.sync.bridge.nested import flattened, patched
from integrations.sync.mirror.steps import Arrival
from integrations.sync.models import Link
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.metadata import unique_name

_COLUMN_OF_KEY = {"flds": "fields", "tmpls": "templates", "sortf": "sort_field", "name": "name", "css": "css"}
_UNUSED_SUFFIX = " (old)"
SUCCESSOR_KEY = "srswebReplacedBy"


def read_note_types(bridge: Bridge, ids: list[int], arrival: Arrival) -> None:
    deck_ids = _deck_ids(bridge)
    for anki_id in ids:
        # A note type that was deleted or replaced here comes back only if a note needs it.
        value = bridge.store.get(Kind.NOTE_TYPE, anki_id)
        if (value and not _is_unused(value)) or _linked(bridge, anki_id):
            _read(bridge, anki_id, deck_ids, arrival)


def note_type_for(bridge: Bridge, anki_id: int, arrival: Arrival) -> NoteType | None:
    """Return our note type for a note.

    A design that was replaced here comes back until its notes have moved.
    """
    if own := _linked(bridge, anki_id):
        return own
    if (own := _read(bridge, anki_id, _deck_ids(bridge), arrival)) and (
        current := _successor(bridge, anki_id)
    ):
        queue_moving_notes(bridge, own, current, arrival)
    return own


def _successor(bridge: Bridge, anki_id: int) -> NoteType | None:
    values, seen = bridge.store.all(Kind.NOTE_TYPE), {anki_id}
    while isinstance(anki_id := values.get(anki_id, {}).get(SUCCESSOR_KEY), int) and anki_id not in seen:
        if SUCCESSOR_KEY not in values.get(anki_id, {}):
            return _linked(bridge, anki_id)
        seen.add(anki_id)
    return None


def field_keys(bridge: Bridge, anki_id: int) -> list[str]:
    """Return a name for each field of the mirror's note type. Renaming a field does not change it."""
    record, own = read_note_type(bridge.store.get(Kind.NOTE_TYPE, anki_id), {}), _linked(bridge, anki_id)
    if own and _have_same_order(own.fields, record.fields):
        return original_names(own.fields)
    key_of = dict(zip(own.field_names, original_names(own.fields), strict=True)) if own else {}
    return [key_of.get(field["name"], field["name"]) for field in record.fields]


def remove_note_types(bridge: Bridge, ids: list[int], arrival: Arrival) -> None:
    """Delete the note types that the device has deleted, unless they still have notes here."""
    for link in filter(None, map(bridge.links(Kind.NOTE_TYPE).of_anki_id, ids)):
        if bridge.was_deleted(Kind.NOTE_TYPE, link, arrival):
            bridge.writer.delete(NoteType.objects.filter(pk=link.row_id, notes=None))


def send_note_types(bridge: Bridge) -> None:
    links, store, deck_ids = bridge.links(Kind.NOTE_TYPE), bridge.store, _deck_ids(bridge)
    values, earlier_designs = store.all(Kind.NOTE_TYPE), {}
    for link in links.loaded():
        own, value = bridge.note_types.get(link.row_id), values.get(link.anki_id)
        if own is None or (value and not _fits(own, read_note_type(value, {}))):
            links.drop(link)
            if value and not _is_unused(value):
                name = unique_name(value["name"] + _UNUSED_SUFFIX, _names_of_others(bridge, link))
                store.put(Kind.NOTE_TYPE, link.anki_id, value := value | {"name": name})
            if value:
                earlier_designs[link.row_id] = value
    for own in bridge.note_types.values():
        if own.replaced_by_id is None:
            link = bridge.link_for_sending(Kind.NOTE_TYPE, own.pk, own.source_id)
            ours = _ours(own, deck_ids) | {"name": unique_name(own.name, _names_of_others(bridge, link))}
            if (value := store.get(Kind.NOTE_TYPE, link.anki_id)) is None:
                merging.forget_base(link)
                if earlier := earlier_designs.get(own.pk):
                    store.put(Kind.NOTE_TYPE, earlier["id"], earlier | {SUCCESSOR_KEY: link.anki_id})
                value = _with_unknown_keys(ours, earlier or bridge.earlier_value(Kind.NOTE_TYPE, link))
                value = value | {"id": link.anki_id}
            keys = merging.keys_to_send(link, _values(ours), _values(_theirs(value, deck_ids)))
            store.update(Kind.NOTE_TYPE, link.anki_id, value := patched(value, ours, keys))
            theirs = _values(_theirs(value, deck_ids))
            merging.record_sending(link, _values(ours), theirs, value["mod"], bridge.mirror.sync_number)


def _read(bridge: Bridge, anki_id: int, deck_ids: dict[str, int], arrival: Arrival) -> NoteType | None:
    links, value = bridge.links(Kind.NOTE_TYPE), bridge.store.get(Kind.NOTE_TYPE, anki_id)
    record = value and _record_of(value, deck_ids)
    if not (record and record.fields and record.templates):
        return None
    own, link = _linked(bridge, anki_id), links.of_anki_id(anki_id)
    design = _new_design(own, link, record, arrival) if own and link else None
    if design or not (own and link):
        earlier, design = own, design or record
        own = _same_note_type(bridge, design) or bridge.writer.create(
            NoteType(owner=bridge.user, **asdict(design))
        )
        bridge.note_types[own.pk], link = own, links.add(anki_id, own.pk)
        link.mod = -1 if own.modified_ms <= record.modified_ms else value["mod"]
        if earlier:
            queue_moving_notes(bridge, earlier, own, arrival)
    ours, theirs = _ours(own, deck_ids), _theirs(value, deck_ids)
    taken = merging.keys_to_take(
        merging.differences(link, _values(ours), _values(theirs), value["mod"], arrival)
    )
    if not _can_take_in_place(own, record):  # The device has not got our design yet.
        taken = {key for key in taken if "." not in key and key != "sortf"}
    changed = {key for key in taken if _values(ours)[key] != _values(theirs)[key]}
    merged = _record_of(patched(ours, theirs, changed), deck_ids)
    names = {_COLUMN_OF_KEY.get(key.partition(".")[0], "latex") for key in changed}
    columns: dict[str, Any] = {name: getattr(merged, name) for name in names}
    for name in names & {"fields", "templates"}:
        columns[name] = list(map(_with_original_name, columns[name], getattr(own, name)))
    if columns:
        columns["modified_ms"] = max(record.modified_ms, own.modified_ms + 1)
    bridge.writer.assign(own, **columns, imported_by=None)
    merging.record_reading(
        link, _values(_ours(own, deck_ids)), _values(theirs), value["mod"], taken, arrival.sync_number
    )
    return own


def _new_design(own: NoteType, link: Link, record: NoteTypeRecord, arrival: Arrival) -> NoteTypeRecord | None:
    """Return the design that takes the place of ours, if an upload has brought other fields or templates.

    It gets a new row, to which the notes move one step at a time, so that each note always fits its type.
    """
    if not arrival.is_upload:
        return None
    is_unseen = (link.since or 0) >= arrival.known_before and not arrival.is_undo
    if not (is_unseen and arrival.known_before):
        # If nothing is known of the uploaded collection, the later design wins.
        is_older = is_unseen and record.modified_ms // 1000 < link.mod
        return None if is_older or _can_take_in_place(own, record) else record
    # Another device has changed the design, and this one has not been told. No field may be lost through
    # that.
    if _names(record.fields) <= _names(own.fields) and _names(record.templates) <= _names(own.templates):
        return None
    return replace(
        record, fields=record.fields + [f for f in own.fields if f["name"] not in _names(record.fields)]
    )


def _names(entries: list[Entry]) -> set[str]:
    return {entry["name"] for entry in entries}


def _is_unused(value: Json) -> bool:
    return bool(value["name"].rstrip("+").endswith(_UNUSED_SUFFIX))


def _linked(bridge: Bridge, anki_id: int) -> NoteType | None:
    link = bridge.links(Kind.NOTE_TYPE).of_anki_id(anki_id)
    return bridge.note_types.get(link.row_id) if link else None


def _same_note_type(bridge: Bridge, record: NoteTypeRecord) -> NoteType | None:
    """Find the note type that an import of the same collection has made, or the built-in one of its name."""
    incoming = NoteType(**asdict(record))
    for own in sorted(bridge.note_types.values(), key=lambda own: own.source_id != record.source_id):
        is_built_in = own.modified_ms == 0 and (own.name, own.field_names) == (
            record.name,
            incoming.field_names,
        )
        is_same = (
            own.source_id == record.source_id
            or (own.layout, own.css) == (incoming.layout, record.css)
            or is_built_in
        )
        is_free = own.replaced_by_id is None and not bridge.is_in_mirror(Kind.NOTE_TYPE, own.pk)
        if is_same and is_free and _can_take_in_place(own, record):
            return own
    return None


def _fits(own: NoteType, record: NoteTypeRecord) -> bool:
    """Return whether the notes and cards of one note type fit the other as they are."""
    return (
        (own.kind == NoteKind.NORMAL) == (record.kind == NoteKind.NORMAL)
        and _have_same_order(own.fields, record.fields)
        and _have_same_order(own.templates, record.templates)
    )


def _can_take_in_place(own: NoteType, record: NoteTypeRecord) -> bool:
    return _fits(own, record) and own.sort_field == record.sort_field  # Each note stores its sort text.


def _have_same_order(entries: list[Entry], others: list[Entry]) -> bool:
    positions = {entry["name"]: position for position, entry in enumerate(others)}
    return len(entries) == len(others) and all(
        positions.get(entry["name"], position) == position for position, entry in enumerate(entries)
    )


def _with_original_name(entry: Entry, before: Entry) -> Entry:
    original = before.get(ORIGINAL_NAME, before["name"])
    return entry if entry["name"] == original else entry | {ORIGINAL_NAME: original}


def _with_unknown_keys(note_type: Json, earlier: Json | None) -> Json:
    """Keep what the earlier design holds and we do not, such as the keys of add-ons."""
    if earlier is None:
        return note_type
    result: Json = earlier | note_type | {"req": [], "originalStockKind": earlier.get("originalStockKind", 0)}
    result.pop(SUCCESSOR_KEY, None)
    for key in ("flds", "tmpls"):
        by_name = {entry.get("name"): entry for entry in earlier[key]}
        result[key] = [by_name.get(entry["name"], {}) | entry for entry in note_type[key]]
    return result


def _names_of_others(bridge: Bridge, link: Link) -> set[str]:
    return {
        fold(value["name"]) for pk, value in bridge.store.all(Kind.NOTE_TYPE).items() if pk != link.anki_id
    }


def _deck_ids(bridge: Bridge) -> dict[str, int]:
    """Our templates name their decks, and Anki's give an id."""
    links, live = bridge.links(Kind.DECK), (deck for deck in bridge.decks.values() if deck.deleted_ms is None)
    return {deck.name: link.anki_id for deck in live if (link := links.of_row(deck.pk))}


def _record_of(value: Json, deck_ids: dict[str, int]) -> NoteTypeRecord:
    return read_note_type(value, {pk: name for name, pk in deck_ids.items()})


def _ours(own: NoteType, deck_ids: dict[str, int]) -> Json:
    return write_note_type(note_type_record(own), 0, deck_ids)


def _theirs(value: Json, deck_ids: dict[str, int]) -> Json:
    return write_note_type(_record_of(value, deck_ids), 0, deck_ids)


def _values(note_type: Json) -> Values:
    return flattened(note_type, ("type", "originalStockKind", "ord", "tag"))

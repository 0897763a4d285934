"""Keeps what only Anki's apps use when a device uploads a collection that has never had it."""

from collection.formats.anki.metadata import Json
from core.text.plain import fold
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.note_types import SUCCESSOR_KEY
from integrations.sync.bridge.settings import change_device_settings
from integrations.sync.wire.kinds import METADATA_KINDS, SETTINGS_ID, Kind
from integrations.sync.wire.metadata import is_filtered, unique_name

# These say how to read the uploaded cards, so they must not come from another collection.
_OF_ONE_COLLECTION = ("creationOffset", "localOffset", "schedVer", "sched2021", "lastUnburied", "rollover")


def carry_over(bridge: Bridge, unreceived_usn: int) -> None:
    """Copy the settings, presets and filtered decks that the device lacks from before its upload."""
    store, before = bridge.store, bridge.store_before_upload
    if before is None:
        return
    if (entry := before.entry(Kind.SETTINGS, SETTINGS_ID)) and entry.usn >= unreceived_usn:
        known = {*store.settings, *_OF_ONE_COLLECTION}
        change_device_settings(
            bridge, {key: value for key, value in before.settings.items() if key not in known}
        )
    names = {fold(deck["name"]) for deck in store.all(Kind.DECK).values()}
    for kind in METADATA_KINDS:
        for pk, value in before.all(kind).items():
            entry, uploaded = before.entry(kind, pk), store.get(kind, pk)
            if not entry or entry.usn < unreceived_usn:
                continue
            if kind == Kind.PRESET and (uploaded is None or uploaded["mod"] < value["mod"]):
                store.put(kind, pk, value)
            elif (
                kind == Kind.NOTE_TYPE
                and uploaded
                and SUCCESSOR_KEY in value
                and _is_unchanged(uploaded, value)
            ):
                store.put(kind, pk, value)  # The device has not been told that this design was replaced.
            elif kind == Kind.DECK and uploaded is None and is_filtered(value):
                store.put(kind, pk, value | {"name": unique_name(value["name"], names)})


def _is_unchanged(note_type: Json, earlier: Json) -> bool:
    return all(note_type[key] == earlier[key] for key in ("flds", "tmpls", "css"))

"""The call `applyChanges`, which exchanges note types, decks, presets, tags and settings."""

from collections.abc import Collection
from typing import Any

from collection.formats.anki.metadata import Json
from core.text.plain import fold
from integrations.sync.mirror.received import keep_objects, received_graves
from integrations.sync.mirror.store import Store, live_entries
from integrations.sync.models import Round
from integrations.sync.wire import limits
from integrations.sync.wire.errors import BadRequest, TooLarge
from integrations.sync.wire.kinds import SETTINGS_ID, Kind
from integrations.sync.wire.metadata import checked, checked_settings, tag_id, unique_name


def exchange_changes(round: Round, changes: Any) -> Json:
    """Keep the device's changes for `finish`, and return those that the device lacks."""
    match changes:
        case {"models": [*note_types], "decks": [[*decks], [*presets]], "tags": [*tags]} if all(
            isinstance(tag, str) for tag in tags
        ):
            sent = {Kind.NOTE_TYPE: note_types, Kind.DECK: decks, Kind.PRESET: presets}
        case _:
            raise BadRequest("The changes are malformed.")
    if sum(map(len, sent.values())) > limits.METADATA_OBJECTS:
        raise TooLarge("There are too many decks, presets and note types.")
    store, graves = Store(round.mirror), received_graves(round)
    kept: dict[Kind, list[tuple[int, Any]]] = {Kind.TAG: [(tag_id(tag), tag) for tag in tags]}
    replies = {}
    for kind, objects in sent.items():
        taken, replies[kind] = _merge(round, store, kind, objects, graves[kind])
        kept[kind] = list(taken.items())
    taken_settings, settings_reply = _merge_settings(round, store, changes.get("conf"))
    if taken_settings is not None:
        kept[Kind.SETTINGS] = [(SETTINGS_ID, taken_settings)]
    keep_objects(round, kept)
    return {
        "models": replies[Kind.NOTE_TYPE],
        "decks": [replies[Kind.DECK], replies[Kind.PRESET]],
        "tags": list(_unreceived(round, Kind.TAG).values()),
        **({} if settings_reply is None else {"conf": settings_reply, "crt": round.mirror.created_s}),
    }


def _unreceived(round: Round, kind: Kind) -> dict[int, Any]:
    entries = live_entries(round.mirror, kind).filter(usn__gte=round.min_usn)
    # The oldest come first, so that a renamed deck has given up its name before a new deck takes it.
    return {entry.anki_id: entry.value for entry in sorted(entries, key=lambda entry: entry.pk)}


def _merge(
    round: Round, store: Store, kind: Kind, sent: list[Any], graves: Collection[int]
) -> tuple[dict[int, Json], list[Json]]:
    """Return the objects that the mirror takes, and those that the device gets. The device wins a tie."""
    reply = {pk: value for pk, value in _unreceived(round, kind).items() if pk not in graves}
    stored, taken = store.all(kind) if sent else {}, {}
    for value in (checked(kind, each) for each in sent):
        own = stored.get(pk := value["id"], value)
        if kind == Kind.NOTE_TYPE and any(len(own[key]) != len(value[key]) for key in ("flds", "tmpls")):
            raise BadRequest("A note type has other fields or templates, which needs a full sync.")
        if pk not in reply or value["mod"] >= own["mod"]:
            taken[pk] = value | {"mod": max(value["mod"], own["mod"])}
            reply.pop(pk, None)
    if kind != Kind.PRESET:
        # If two objects have one name, the device would rename the one that it gets. The mirror does the
        # same.
        sent_names = {fold(value["name"]) for value in taken.values()}
        names = sent_names | {fold(value["name"]) for value in stored.values()}
        for pk, value in reply.items():
            if fold(value["name"]) in sent_names:
                taken[pk] = reply[pk] = value | {
                    "name": unique_name(value["name"], names),
                    "mod": value["mod"] + 1,
                }
                names.add(fold(reply[pk]["name"]))
    return taken, [value | {"usn": round.mirror.usn} for value in reply.values()]


def _merge_settings(round: Round, store: Store, sent: Any) -> tuple[Json | None, Json | None]:
    """Return the settings that the mirror takes, and those that the device gets. Either may be None.

    A device sends its settings only if it is the newer side. They then replace all of the mirror's, except
    those that the bridge has changed since the device's last sync.
    """
    if sent is None:
        return None, _unreceived(round, Kind.SETTINGS).get(SETTINGS_ID)
    mirror, stored = round.mirror, store.settings
    own = {
        key: stored[key] for key, usn in mirror.own_settings.items() if usn >= round.min_usn and key in stored
    }
    merged = checked_settings(sent, mirror.created_s) | own
    return None if merged == stored else merged, None if merged == sent else merged

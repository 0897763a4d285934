"""Reads and writes the entries of a mirror."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from collection.formats.anki.calendar import EXPORT_CREATED_S, new_config
from collection.formats.anki.decks import DEFAULT_ID, write_deck
from collection.formats.anki.metadata import Json
from collection.formats.anki.presets import PRESET_COLUMNS, write_preset
from collection.formats.records import DeckRecord, PresetRecord
from collection.importing.context import columns_of
from core.basics.days import now_ms
from core.collection_rules.decks import DEFAULT
from core.models import Preset, User
from core.models.lookups import id_in
from core.writes.writer import Writer, writing
from integrations.sync.models import Entry, Mirror
from integrations.sync.wire.kinds import SETTINGS_ID, Kind
from integrations.sync.wire.metadata import tag_id

encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def entries_of(mirror: Mirror, kind: Kind) -> QuerySet[Entry]:
    return Entry.objects.owned_by(mirror.pk).filter(generation=mirror.generation, kind=kind)


def live_entries(mirror: Mirror, kind: Kind) -> QuerySet[Entry]:
    # Django would write `is_grave=False` as `NOT is_grave`, for which SQLite uses no index.
    return entries_of(mirror, kind).filter(is_grave__in=[False])


def graves(mirror: Mirror, kind: Kind) -> QuerySet[Entry]:
    return entries_of(mirror, kind).filter(is_grave__in=[True])


def save_entries(writer: Writer, entries: list[Entry]) -> None:
    writer.insert_or_update(entries, ["owner_id", "generation", "kind", "anki_id"])


class Store:
    """A cache of entries for one transaction. Changes reach the database only through `save`.

    The values that it returns are shared, so callers must copy one before they change it.
    """

    def __init__(self, mirror: Mirror) -> None:
        self.mirror = mirror
        self._known: dict[Kind, dict[int, Entry | None]] = defaultdict(dict)
        self._complete: set[Kind] = set()
        self._unsaved: dict[tuple[Kind, int], Entry] = {}

    def load(self, kind: Kind, ids: Iterable[int]) -> None:
        """Read these entries with one query, so that later calls need none."""
        if kind not in self._complete and (missing := [pk for pk in ids if pk not in self._known[kind]]):
            found = {e.anki_id: e for e in entries_of(self.mirror, kind).filter(id_in("anki_id", missing))}
            self._known[kind] |= dict.fromkeys(missing) | found

    def entry(self, kind: Kind, anki_id: int) -> Entry | None:
        self.load(kind, [anki_id])
        return self._known[kind].get(anki_id)

    def get(self, kind: Kind, anki_id: int) -> Any:
        """Return the object, or None if it is missing or deleted."""
        entry = self.entry(kind, anki_id)
        return entry.value if entry and not entry.is_grave else None

    def last_value(self, kind: Kind, anki_id: int) -> Any:
        """Return the object even if it is deleted."""
        entry = self.entry(kind, anki_id)
        return entry.value if entry else None

    def all(self, kind: Kind) -> dict[int, Any]:
        if kind not in self._complete:
            stored = {entry.anki_id: entry for entry in entries_of(self.mirror, kind).order_by("pk")}
            self._known[kind] = stored | self._known[kind]
            self._complete.add(kind)
        return {pk: entry.value for pk, entry in self._known[kind].items() if entry and not entry.is_grave}

    @property
    def settings(self) -> Json:
        return dict(self.get(Kind.SETTINGS, SETTINGS_ID))

    def put(self, kind: Kind, anki_id: int, value: Any) -> None:
        """Store the object with the current `usn`, even if it is unchanged."""
        self._write(kind, anki_id, encode(value), is_grave=False)

    def update(self, kind: Kind, anki_id: int, value: Any) -> None:
        """Store the object if it differs from the stored one."""
        if self.get(kind, anki_id) != json.loads(encode(value)):
            self.put(kind, anki_id, value)

    def add_grave(self, kind: Kind, anki_id: int) -> None:
        if (kind, anki_id) != (Kind.DECK, DEFAULT_ID):  # Anki never deletes that deck.
            entry = self.entry(kind, anki_id)
            self._write(kind, anki_id, entry.data if entry else "null", is_grave=True)

    def add_tags(self, names: Iterable[str]) -> None:
        by_id = {tag_id(name): name for name in names}
        self.load(Kind.TAG, by_id)
        for pk, name in by_id.items():
            if self.get(Kind.TAG, pk) is None:
                self.put(Kind.TAG, pk, name)

    def save(self, writer: Writer) -> bool:
        """Return whether anything has changed."""
        unsaved, self._unsaved = list(self._unsaved.values()), {}
        save_entries(writer, unsaved)
        return bool(unsaved)

    def _write(self, kind: Kind, anki_id: int, data: str, *, is_grave: bool) -> None:
        mirror, earlier = self.mirror, self.entry(kind, anki_id)
        self._known[kind][anki_id] = self._unsaved[kind, anki_id] = Entry(
            owner_id=mirror.pk,
            generation=mirror.generation,
            kind=int(kind),
            anki_id=anki_id,
            usn=mirror.usn,
            is_grave=is_grave,
            has_returned=bool(earlier and (earlier.is_grave or earlier.has_returned)),
            data=data,
        )


def mirror_of(user: User) -> Mirror:
    """Return the learner's mirror. A new one holds what every empty Anki collection has."""
    if mirror := Mirror.objects.filter(pk=user.pk).first():
        return mirror
    with writing(user) as writer:
        columns = {"schema_ms": now_ms(), "created_s": EXPORT_CREATED_S, "feed_uuid": writer.feed.uuid}
        mirror, is_new = Mirror.objects.get_or_create(columns, learner=user)
        if is_new:
            store, options = Store(mirror), columns_of(Preset(), PRESET_COLUMNS)
            store.put(Kind.SETTINGS, SETTINGS_ID, new_config(user.calendar, now_ms()) | {"fsrs": True})
            store.put(Kind.DECK, DEFAULT_ID, write_deck(DeckRecord(DEFAULT), DEFAULT_ID, 0))
            store.put(Kind.PRESET, DEFAULT_ID, write_preset(PresetRecord(DEFAULT_ID, DEFAULT, options, [])))
            store.save(writer)
        return mirror

"""What every step of the bridge needs. A `Bridge` lives for one transaction."""

from collections.abc import Collection
from functools import cached_property
from itertools import chain, count
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from collection.formats.anki.calendar import day_zero
from core.basics.days import DAY_MS, Day, now_ms
from core.models import Card, Deck, Note, NoteType
from core.models.lookups import id_in
from core.undo.recording import Recorder
from core.writes.writer import Writer
from integrations.sync.bridge import merging
from integrations.sync.bridge.links import Links
from integrations.sync.mirror.log import Log
from integrations.sync.mirror.steps import Arrival
from integrations.sync.mirror.store import Store
from integrations.sync.models import Link, Mirror, Step
from integrations.sync.wire.kinds import Kind
from scheduling.learner_settings import LearnerSettings

MAX_LEFT_OUT_IDS = 100
_MODELS: dict[Kind, Any] = {Kind.NOTE: Note, Kind.CARD: Card}


class Bridge:
    def __init__(self, writer: Writer, mirror: Mirror) -> None:
        self.writer, self.user, self.mirror = writer, writer.user, mirror
        self.store, self.log, self.learner = Store(mirror), Log(mirror), LearnerSettings(writer.user)
        self.now_ms = now_ms()
        self.today = self.user.calendar.day_of(self.now_ms)
        self._links: dict[Kind, Links] = {}

    def links(self, kind: Kind) -> Links:
        if kind not in self._links:
            self._links[kind] = Links(self.writer, kind)
        return self._links[kind]

    @cached_property
    def store_before_upload(self) -> Store | None:
        earlier = self.mirror.before_upload
        return Store(Mirror(pk=self.mirror.pk, generation=earlier["generation"])) if earlier else None

    def earlier_value(self, kind: Kind, link: Link) -> Any:
        """Return what the mirror last held for a missing object. It has the keys that we do not use."""
        before = self.store_before_upload if link.pk else None
        return self.store.last_value(kind, link.anki_id) or (before and before.get(kind, link.anki_id))

    @cached_property
    def day_zero(self) -> Day:
        return day_zero(self.mirror.created_s, self.store.settings, self.user.calendar.zone)

    @cached_property
    def note_types(self) -> dict[int, NoteType]:
        return NoteType.objects.owned_by(self.user).order_by("pk").in_bulk()

    @property
    def decks(self) -> dict[int, Deck]:
        """All of our decks by id, including the deleted ones."""
        return self.learner.decks

    def read_decks_again(self) -> None:
        self.learner = LearnerSettings(self.user)

    def is_in_mirror(self, kind: Kind, row_id: int) -> bool:
        link = self.links(kind).of_row(row_id)
        return link is not None and self.store.get(kind, link.anki_id) is not None

    def was_deleted(self, kind: Kind, link: Link, arrival: Arrival) -> bool:
        """Return whether the device has deleted the object.

        An upload has no graves. An object that it lacks counts as deleted only if the device once had it.
        """
        if entry := self.store.entry(kind, link.anki_id):
            return entry.is_grave
        return not arrival.is_undo and link.since is not None and link.since < arrival.known_before

    def repeat_missed_deletions(self, kind: Kind, ids: Collection[int], arrival: Arrival) -> None:
        """Delete again what an upload has brought back only because its device had not synced."""
        self.links(kind).load_anki_ids(ids)
        for pk in ids:
            if merging.has_missed_deletion(self.links(kind).of_anki_id(pk), arrival) and self.store.get(
                kind, pk
            ):
                self.store.add_grave(kind, pk)

    def link_for_sending(self, kind: Kind, row_id: int, wanted_id: int) -> Link:
        """Return the row's link. A new link gets the wanted Anki id, if that is free and a plausible time."""
        links = self.links(kind)
        if link := links.of_row(row_id):
            return link
        # Anki's Check Database replaces an id that is more than a day ahead.
        wanted = [wanted_id] if 0 < wanted_id < self.now_ms + DAY_MS else []
        free = (
            pk
            for pk in chain(wanted, count(self.now_ms))
            if self._is_free(kind, pk, is_wanted=pk == wanted_id)
        )
        return links.add(next(free), row_id)

    def _is_free(self, kind: Kind, anki_id: int, *, is_wanted: bool) -> bool:
        if (link := self.links(kind).of_anki_id(anki_id)) is None:
            return self.store.entry(kind, anki_id) is None
        # If an import is undone and repeated, its notes and cards get their ids again. Otherwise devices
        # would get their history a second time.
        return is_wanted and kind in _MODELS and not _MODELS[kind].objects.filter(pk=link.row_id).exists()

    def load_for_sending(self, kind: Kind, source_ids: dict[int, int]) -> None:
        """Read the links and entries of many rows, whose source ids are given by row id."""
        links = self.links(kind)
        links.load_rows(source_ids)
        ids = [link.anki_id if (link := links.of_row(pk)) else wanted for pk, wanted in source_ids.items()]
        links.load_anki_ids(ids)
        self.store.load(kind, ids)

    def send_deletion(self, kind: Kind, row_id: int) -> None:
        link = self.links(kind).of_row(row_id)
        if link and link.since is not None:
            if self.store.get(kind, link.anki_id):
                self.store.add_grave(kind, link.anki_id)
            merging.record_deletion(link, self.mirror.sync_number)

    def send_again(self, model: Any, row_ids: Collection[int]) -> None:
        """Put these rows into the change feed, so that the bridge compares them when it next sends."""
        if row_ids:
            self.writer.update(model.objects.filter(id_in("pk", list(row_ids))))

    def delete(self, arrival: Arrival, deletions: list[Any], card_count: int) -> None:
        """Mark the rows as deleted. All that one sync deletes is one change, which the learner can undo."""
        if deletions:
            key = uuid5(NAMESPACE_OID, f"sync {self.mirror.feed_uuid} {arrival.sync_number}")
            recorder = Recorder(self.user, self.now_ms, key=key)
            recorder.assign(self.writer, deletions, deleted_ms=self.now_ms)
            total = recorder.change.count + card_count
            wording = "A sync with Anki deleted %s" if total else "A sync with Anki deleted a deck or note"
            recorder.finish(wording, total, is_deletion=True)

    def queue(self, stage: Step.Stage, items: Any, arrival: Arrival | None = None) -> None:
        Step.objects.create(
            owner=self.user, generation=self.mirror.generation, stage=stage, items=items, arrival=arrival
        )

    def leave_out(self, cause: str, anki_id: int) -> None:
        """Report an object that stays in the mirror alone."""
        ids = self.mirror.left_out.setdefault(cause, [])
        if anki_id not in ids and len(ids) < MAX_LEFT_OUT_IDS:
            ids.append(anki_id)

    def save(self) -> None:
        for links in self._links.values():
            links.save()
        if self.store.save(self.writer) | self.log.save():
            self.mirror.mark_modified(self.now_ms)
        self.mirror.save()

"""Writes the notes that a device has sent to our tables."""

from django.db.models import Exists, OuterRef

from collection.formats import limits
from collection.formats.anki.values import LAST_MS, clamped_int
from core.collection_rules.notes import CONTENT_FIELDS, set_content
from core.collection_rules.source_ids import create_with_source_ids, take_source_id
from core.models import Card, Note, NoteType
from core.models.lookups import id_in
from integrations.sync.bridge import merging
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.merging import Difference, Verdict
from integrations.sync.bridge.note_types import note_type_for
from integrations.sync.bridge.note_values import FIELD_PREFIX, NoteValues, guid_of, tags_of
from integrations.sync.mirror.steps import Arrival
from integrations.sync.models import Link
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.rows import NoteRow

_SAVED_COLUMNS = (*CONTENT_FIELDS, "note_type_id", "modified_ms", "deleted_ms", "imported_by_id")


def read_notes(bridge: Bridge, ids: list[int], arrival: Arrival) -> None:
    links, store = bridge.links(Kind.NOTE), bridge.store
    store.load(Kind.NOTE, ids)
    bridge.repeat_missed_deletions(Kind.NOTE, ids, arrival)
    rows = [NoteRow._make(value) for pk in ids if (value := store.get(Kind.NOTE, pk))]
    _NoteReader(bridge, rows, arrival).read()
    deleted = [link for pk in ids if (link := links.of_anki_id(pk)) and store.get(Kind.NOTE, pk) is None]
    _delete(bridge, [link for link in deleted if bridge.was_deleted(Kind.NOTE, link, arrival)], arrival)


def delete_empty_notes(bridge: Bridge, row_ids: list[int], arrival: Arrival) -> None:
    """Delete the notes that have lost their last card, which happens if each side deletes some of them."""
    has_cards = Exists(Card.objects.live().filter(note=OuterRef("pk")))
    notes = Note.objects.live().filter(id_in("pk", row_ids), ~has_cards)
    bridge.delete(arrival, list(notes.only("deleted_ms")), 0)


def _delete(bridge: Bridge, links: list[Link], arrival: Arrival) -> None:
    if not links:
        return
    notes = list(Note.objects.live().filter(id_in("pk", [link.row_id for link in links])).only("deleted_ms"))
    cards = list(Card.objects.live().filter(note__in=notes).only("deleted_ms"))
    bridge.delete(arrival, [*cards, *notes], len(cards))
    for link in links:
        merging.record_deletion(link, arrival.sync_number)


class _NoteReader:
    def __init__(self, bridge: Bridge, rows: list[NoteRow], arrival: Arrival) -> None:
        self._bridge, self._rows, self._arrival = bridge, rows, arrival
        self._links, self._values = bridge.links(Kind.NOTE), NoteValues(bridge)
        linked_ids = [link.row_id for row in rows if (link := self._links.of_anki_id(row.id))]
        self._by_id = {note.pk: note for note in Note.objects.filter(id_in("pk", linked_ids))}
        guids = [guid for row in rows for guid in (guid_of(row), _distinct_guid(row))]
        same_guid = Note.objects.owned_by(bridge.user).filter(guid__in=guids).exclude(id_in("pk", linked_ids))
        self._by_id |= {note.pk: note for note in same_guid}
        self._by_guid = {note.guid: note for note in self._by_id.values()}
        bridge.load_for_sending(Kind.NOTE, {pk: note.source_id for pk, note in self._by_id.items()})

    def read(self) -> None:
        bridge, new, changed = self._bridge, [], []
        for row in self._rows:
            if len(row.flds) > limits.NOTE_BYTES:
                bridge.leave_out("Notes that are larger than 10 MB", row.id)
            elif found := self._own_note(row):
                if self._merge(row, *found):
                    changed.append(found[0])
            elif note_type := note_type_for(bridge, row.mid, self._arrival):
                new.append((row, self._new_note(row, note_type)))
            else:
                bridge.leave_out("Notes whose note type is missing", row.id)
        bridge.writer.save_many(changed, _SAVED_COLUMNS)
        create_with_source_ids(bridge.writer, [note for _, note in new], bridge.now_ms)
        for row, note in new:
            link = self._links.add(row.id, note.pk, is_new_row=True)
            values = self._values.ours(note), self._values.theirs(row)
            merging.record_sending(link, *values, row.mod, self._arrival.sync_number)

    def _own_note(self, row: NoteRow) -> tuple[Note, Link] | None:
        link, guid = self._links.of_anki_id(row.id), guid_of(row)
        if link and (note := self._by_id.get(link.row_id)):
            # An import adds a number or an id to a guid that is taken.
            known_guids = (link.theirs.get("guid"), note.guid, note.guid.rpartition(" ")[0])
            if guid in known_guids or note.guid == _distinct_guid(row):
                return note, link
            # Two notes were made in the same millisecond, one on each side. Ours is sent under another id.
            self._links.drop(link)
            self._bridge.send_again(Note, [note.pk])
        for note in filter(None, map(self._by_guid.get, (guid, _distinct_guid(row)))):
            if note.pk and not self._bridge.is_in_mirror(Kind.NOTE, note.pk):
                take_source_id(self._bridge.writer, note, row.id)
                return note, self._links.add(row.id, note.pk)
        return None

    def _new_note(self, row: NoteRow, note_type: NoteType) -> Note:
        guid = guid_of(row)
        if not guid or guid in self._by_guid:
            guid = _distinct_guid(row)
            while guid in self._by_guid:
                guid += "+"
        note = self._by_guid[guid] = Note(
            owner=self._bridge.user, note_type=note_type, guid=guid, source_id=row.id, fields=[]
        )
        note.created_ms, note.modified_ms = clamped_int(row.id, LAST_MS), _modified_ms(row)
        theirs = self._values.their_fields(row)
        set_content(note, [theirs.get(key, "") for key in self._values.our_fields(note)], tags_of(row))
        return note

    def _merge(self, row: NoteRow, note: Note, link: Link) -> bool:
        """Change the note without saving it, and return whether it must be saved."""
        before = [getattr(note, column) for column in _SAVED_COLUMNS]
        note.note_type = self._bridge.note_types[note.note_type_id]
        # Without a base, the note was deleted and has returned, or was imported from the same collection.
        if link.since is None:
            note.deleted_ms, link.mod = None, note.modified_ms // 1000 - (note.deleted_ms is not None)
        ours, theirs = self._values.ours(note), self._values.theirs(row)
        found = merging.differences(link, ours, theirs, row.mod, self._arrival)
        taken = merging.keys_to_take(found)
        if note.modified_ms // 1000 > row.mod:  # Where both sides have changed a field, the later edit wins.
            taken -= {
                key
                for key in found
                if key.startswith(FIELD_PREFIX) and found[key].verdict == Verdict.CONFLICT
            }

        own_fields, their_fields = self._values.our_fields(note), self._values.their_fields(row)
        # A note whose note type is linked to nothing belongs to a design that an upload has replaced.
        is_replaced = ours["type"] is None
        would_lose_text = any(their_fields[key] for key in taken & (their_fields.keys() - own_fields.keys()))
        changes_type = "type" in taken or is_replaced or would_lose_text
        if changes_type and (note_type := note_type_for(self._bridge, row.mid, self._arrival)):
            note.note_type = note_type
            taken |= {"type", *(their_fields.keys() - own_fields.keys())}
        fields = own_fields | {key: text for key, text in their_fields.items() if key in taken}
        tags = note.tags.split()
        if "tags" in taken:
            tags = _merged_tags(tags, tags_of(row), found["tags"])
            if sorted(tags) != theirs["tags"]:
                taken.remove("tags")
        fields_before = note.fields
        set_content(note, [fields.get(key, "") for key in self._values.our_fields(note)], tags)
        if note.fields != fields_before:
            note.modified_ms = max(_modified_ms(row), note.modified_ms + 1)
        note.imported_by_id = None  # Undoing the import that brought this note must no longer delete it.
        number = self._arrival.sync_number
        must_send = merging.record_reading(link, self._values.ours(note), theirs, row.mod, taken, number)
        return must_send or before != [getattr(note, column) for column in _SAVED_COLUMNS]


def _merged_tags(ours: list[str], theirs: list[str], difference: Difference) -> list[str]:
    if difference.verdict == Verdict.CHANGED:
        return theirs
    base = difference.base or []
    return [tag for tag in ours if tag in theirs or tag not in base] + [
        tag for tag in theirs if tag not in base and tag not in ours
    ]


def _distinct_guid(row: NoteRow) -> str:
    """Return the guid for a note whose own is empty or taken. An import gives it the same."""
    return f"{guid_of(row)}#{row.id}"


def _modified_ms(row: NoteRow) -> int:
    return clamped_int(row.mod * 1000, LAST_MS)

"""Writes our notes to the mirror, each with its cards."""

from collections.abc import Sequence

from collection.formats.anki.database import tags_column
from core.models import Card, Note
from core.models.lookups import id_in
from integrations.sync.bridge import merging
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.note_values import NoteValues
from integrations.sync.bridge.sending_cards import send_cards
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.rows import FIELD_SEPARATOR, NoteRow


def send_notes(bridge: Bridge, ids: Sequence[int]) -> None:
    """`ids` may name notes that have left the database."""
    notes = {
        note.pk: note for note in Note.objects.live().filter(id_in("pk", list(ids))).defer("folded_text")
    }
    bridge.load_for_sending(Kind.NOTE, {pk: notes[pk].source_id if pk in notes else 0 for pk in ids})
    values, tags = NoteValues(bridge), set[str]()
    for pk in ids:
        if pk not in notes:
            bridge.send_deletion(Kind.NOTE, pk)
        # While a job changes a note type, its notes belong to a copy. They are sent when they have moved
        # back.
        elif bridge.note_types[notes[pk].note_type_id].replaced_by_id is None:
            tags.update(_send(bridge, notes[pk], values))
    bridge.store.add_tags(sorted(tags))
    send_cards(bridge, list(Card.objects.filter(id_in("note", list(ids))).values_list("pk", flat=True)))


def _send(bridge: Bridge, note: Note, values: NoteValues) -> list[str]:
    """Return the tags that were sent.

    An edit keeps the note's `mod`. So if a device has changed the note too, it sends its own version
    instead of dropping that, and the bridge can merge the two.
    """
    link, ours = bridge.link_for_sending(Kind.NOTE, note.pk, note.source_id), values.ours(note)
    if value := bridge.store.get(Kind.NOTE, link.anki_id):
        row = NoteRow._make(value)
        keys = merging.keys_to_send(link, ours, values.theirs(row), ["type"])
    else:
        merging.forget_base(link)
        row, keys = (
            NoteRow(link.anki_id, note.guid, ours["type"], note.modified_ms // 1000, "", ""),
            set(ours),
        )
    if keys:
        their_fields = {} if "type" in keys else values.their_fields(row)
        fields = [
            (text if key in keys else their_fields.get(key, text)).replace(FIELD_SEPARATOR, "")
            for key, text in values.our_fields(note).items()
        ]
        row = row._replace(
            guid=note.guid if "guid" in keys else row.guid,
            mid=ours["type"],
            tags=tags_column(note.tags.split()) if "tags" in keys else row.tags,
            flds=FIELD_SEPARATOR.join(fields),
        )
        bridge.store.update(Kind.NOTE, link.anki_id, row)
    merging.record_sending(link, ours, values.theirs(row), row.mod, bridge.mirror.sync_number)
    return note.tags.split() if "tags" in keys else []

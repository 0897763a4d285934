"""Reduces a note of either side to the values that the merge compares."""

from collections.abc import Sequence

from collection.formats.anki.values import text
from core.collection_rules.merging_types import original_names
from core.collection_rules.notes import clean_tags
from core.models import Note
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.merging import Values, shortened
from integrations.sync.bridge.note_types import field_keys
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.rows import NoteRow

FIELD_PREFIX = "field "
_GUID_LENGTH = 200


class NoteValues:
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._their_keys: dict[int, list[str]] = {}
        self._our_keys: dict[int, list[str]] = {}

    def our_fields(self, note: Note) -> dict[str, str]:
        if note.note_type_id not in self._our_keys:
            note_type = self._bridge.note_types[note.note_type_id]
            self._our_keys[note_type.pk] = _as_keys(original_names(note_type.fields))
        return _by_key(self._our_keys[note.note_type_id], note.fields)

    def their_fields(self, row: NoteRow) -> dict[str, str]:
        if row.mid not in self._their_keys:
            is_known = self._bridge.store.get(Kind.NOTE_TYPE, row.mid)
            self._their_keys[row.mid] = _as_keys(field_keys(self._bridge, row.mid) if is_known else [])
        return _by_key(self._their_keys[row.mid], row._replace(flds=text(row.flds)).fields)

    def ours(self, note: Note) -> Values:
        note_type = self._bridge.note_types[note.note_type_id]
        link = self._bridge.links(Kind.NOTE_TYPE).of_row(note_type.replaced_by_id or note_type.pk)
        return _values(note.guid, link.anki_id if link else None, note.tags.split(), self.our_fields(note))

    def theirs(self, row: NoteRow) -> Values:
        return _values(guid_of(row), row.mid, tags_of(row), self.their_fields(row))


def guid_of(row: NoteRow) -> str:
    return text(row.guid)[:_GUID_LENGTH]


def tags_of(row: NoteRow) -> list[str]:
    return clean_tags([text(row.tags)])


def _as_keys(names: Sequence[str]) -> list[str]:
    return [FIELD_PREFIX + name for name in names]


def _by_key(keys: Sequence[str], fields: list[str]) -> dict[str, str]:
    """Old collections have notes with too few or too many fields. Extra text goes into the last field."""
    if keys and len(fields) > len(keys):
        fields = [*fields[: len(keys) - 1], "; ".join(filter(None, fields[len(keys) - 1 :]))]
    return dict.fromkeys(keys, "") | dict(zip(keys, fields, strict=False))


def _values(guid: str, type_id: int | None, tags: list[str], fields: dict[str, str]) -> Values:
    return {"guid": guid, "type": type_id, "tags": sorted(tags)} | {
        k: shortened(v) for k, v in fields.items()
    }

"""Decides whether a recorded row can be restored, and which values it then gets."""

from collections.abc import Mapping
from typing import Any

from django.db import models

from core.models import Note
from core.text.plain import fold
from core.undo.field_patches import checksum, earlier_fields

Values = Mapping[str, Any]


def values_to_restore(row: models.Model, before: Values, after: Values) -> Values | None:
    """Return the values that undo gives the row, or None if that would overwrite a later change."""
    if isinstance(row, Note):
        return _note_values(row, before, after)
    return before if _has_either(row, before, after) else None


def _has_either(row: models.Model, before: Values, after: Values) -> bool:
    """Return whether the row is as the change left it, or is already as it was before the change."""
    return {column: getattr(row, column) for column in after} in (before, after)


def _note_values(note: Note, before: Values, after: Values) -> Values | None:
    """Tags that changed since, and fields that were added at the end, are kept and prevent no undo."""
    before, after, values = dict(before), dict(after), dict[str, Any]()
    if "fields" in after:
        patches, expected = before.pop("fields"), after.pop("fields")
        count = len(note.fields) if checksum(note.fields) == expected else len(patches)
        if checksum(note.fields[:count]) != expected:
            return None
        values["fields"] = earlier_fields(note.fields[:count], patches) + note.fields[count:]
    if "tags" in after:
        values["tags"] = _tags_without_change(note.tags, before.pop("tags"), after.pop("tags"))
    if "modified_ms" in after:
        earlier_ms, later_ms = before.pop("modified_ms"), after.pop("modified_ms")
        values["modified_ms"] = earlier_ms if note.modified_ms == later_ms else note.modified_ms
    if "last_imported" in after:  # An import that changed nothing else may have added to it since.
        values["last_imported"] = before.pop("last_imported")
        del after["last_imported"]
    return values | before if _has_either(note, before, after) else None


def _tags_without_change(present: str, before: str, after: str) -> str:
    """Remove the tags that the change added, and add those that it removed."""
    if present == after:
        return before
    earlier, later = set(fold(before).split()), set(fold(after).split())
    added = later - earlier
    kept = [tag for tag in present.split() if fold(tag) not in added]
    return " ".join([*kept, *(tag for tag in before.split() if fold(tag) not in later)])

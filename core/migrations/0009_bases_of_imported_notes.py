"""Stores the merge base of each imported note and note type that is still as it was imported.

Release 0.1.0 did not keep what a file had said. For what the learner has edited since, no base is known, so
the next import treats every difference as a conflict and keeps the learner's text.
"""

import hashlib
import json
from typing import Any

from django.db import migrations

_BATCH = 900
_DESIGN = ("name", "kind", "fields", "templates", "css", "sort_field", "latex", "modified_ms")


def _unedited(apps: Any, name: str) -> Any:
    """Return a function that says whether a row has been written by nothing but its import."""
    imports = apps.get_model("core", "Import").objects.values_list("pk", "created_at")
    imported_ms = {pk: created_at.timestamp() * 1000 for pk, created_at in imports}
    # Undoing a later import would put an earlier text back, and leave the base of the later one.
    parts = apps.get_model("core", "ChangePart").objects.filter(
        model=f"core.{name}", change__made_by_import__isnull=False
    )
    overwritten = {row[0] for rows in parts.values_list("rows", flat=True).iterator() for row in rows}
    return lambda row: row.pk not in overwritten and row.modified_ms <= imported_ms[row.imported_by_id]


def store_bases(apps: Any, editor: Any) -> None:
    types, is_unedited = apps.get_model("core", "NoteType").objects, _unedited(apps, "notetype")
    for note_type in filter(is_unedited, types.exclude(imported_by=None)):
        types.filter(pk=note_type.pk).update(last_imported={key: getattr(note_type, key) for key in _DESIGN})

    names = {pk: [field["name"] for field in fields] for pk, fields in types.values_list("pk", "fields")}
    notes = (
        apps.get_model("core", "Note").objects.exclude(imported_by=None).defer("folded_text").order_by("pk")
    )
    is_unedited, last_id = _unedited(apps, "note"), 0
    while batch := list(notes.filter(pk__gt=last_id)[:_BATCH]):
        rows, last_id = [], batch[-1].pk
        for note in batch:
            if note.modified_ms == note.created_ms:  # The notes of a table got the time of their import.
                kind, extra = "table", {"first_field": str(note.first_field_hash)}
            elif is_unedited(note):
                kind, extra = "package", {"modified_ms": note.modified_ms}
            else:
                continue
            digests = {
                name: hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
                for name, text in zip(names[note.note_type_id], note.fields, strict=False)
                if text
            }
            # Tagging left no trace, so any of the tags may be the learner's own.
            tags = {"tags": note.tags.split(), "own_tags": note.tags.split()} if note.tags else {}
            rows.append((json.dumps({kind: {"digests": digests, **tags, **extra}}), note.pk))
        with editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE core_note SET last_imported = %s WHERE id = %s", rows)


class Migration(migrations.Migration):
    dependencies = [("core", "0008_last_imported")]
    operations = [migrations.RunPython(store_bases, migrations.RunPython.noop)]

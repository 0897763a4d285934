from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from collection.formats.records import NoteTypeRecord
from collection.importing.context import ImportContext
from core.models import NoteType
from core.rendering.references import rename_media
from core.undo.recording import Overwrites


def import_note_types(
    context: ImportContext, records: list[NoteTypeRecord], renamed: Mapping[str, str]
) -> list[NoteType]:
    """Return the note type for each record.

    A matching note type is reused, and updated if the record is newer. Otherwise, a new one is created.
    """
    with context.chunks.writing() as writer:
        existing = list(NoteType.objects.owned_by(context.user).order_by("pk"))
        result, overwrites = [], Overwrites()
        for record in records:
            columns: dict[str, Any] = asdict(record) | {"css": rename_media(record.css, renamed)}
            for template in columns["templates"]:
                template |= {side: rename_media(template[side], renamed) for side in ("question", "answer")}
            result.append(
                _match(overwrites, existing, columns)
                or writer.create(NoteType(**context.common_columns, **columns))
            )
        overwrites.save(writer, context.change)
        return result


def _match(overwrites: Overwrites, existing: list[NoteType], columns: dict[str, Any]) -> NoteType | None:
    incoming = NoteType(**columns)
    alike = [each for each in existing if _structure(each) == _structure(incoming)]
    for note_type in alike:
        if note_type.source_id == incoming.source_id:
            if incoming.modified_ms > note_type.modified_ms:
                overwrites.set(note_type, columns)
            return note_type
    return next((each for each in alike if (each.layout, each.css) == (incoming.layout, incoming.css)), None)


def _structure(note_type: NoteType) -> tuple[int, list[str], list[str]]:
    """Return the kind, field names and template names, which are what notes and cards depend on.

    A note type can be updated in place if these stay the same.
    """
    return note_type.kind, note_type.field_names, [template["name"] for template in note_type.templates]

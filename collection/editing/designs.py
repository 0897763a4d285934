"""Validates the changes that the note type editor sends, and applies them to a note type."""

import re
from dataclasses import dataclass
from typing import Any

from core.basics.errors import InvalidInput
from core.collection_rules.merging_types import ORIGINAL_NAME
from core.models import NoteType
from core.rendering.cards import template_problem
from core.text.plain import fold
from core.vocabulary import NoteKind

MAX_PARTS = 200
_FIELD_NAME = re.compile(r'[^:"{}#/^\x00-\x1f][^:"{}\x00-\x1f]*')
# The groups are the tag's opening with any filters, the field name, and the closing. The name matches white
# space only if more of the name follows, which keeps the matching time linear.
_TAG = re.compile(r"(\{\{\s*+(?:[#^/]\s*+|(?:[^{}:]*+:)++)?)((?:\s*+[^{}:\s])*+)(\s*+\}\})")


@dataclass(frozen=True)
class NoteTypeChanges:
    """The requested changes to a note type.

    An attribute that is None stays unchanged. In `fields` and `templates`, an entry's `ord` is its position
    before the change. An entry without `ord` is new, and an existing entry that is not listed is deleted.
    """

    name: str | None = None
    css: str | None = None
    fields: list[dict[str, Any]] | None = None
    templates: list[dict[str, Any]] | None = None
    sort_field: int | None = None


@dataclass(frozen=True)
class PreviousPositions:
    """The position that each field and template had before the change, or None for a new one."""

    fields: list[int | None]
    templates: list[int | None]


def apply_changes(note_type: NoteType, design: NoteTypeChanges) -> PreviousPositions:
    """Change the note type without saving it.

    Templates are updated to use the new names of renamed fields.
    """
    old_names = note_type.field_names
    note_type.fields, fields = _merge_entries("fields", note_type.fields, design.fields)
    note_type.templates, templates = _merge_entries("templates", note_type.templates, design.templates)
    names = note_type.field_names
    if bad := [name for name in names if name not in old_names and not _FIELD_NAME.fullmatch(name)]:
        raise InvalidInput(
            "fields", f'“{bad[0]}” cannot name a field: it has : " {{ or }}, or begins with # / or ^.'
        )
    if note_type.kind != NoteKind.NORMAL and len(templates) > 1:
        raise InvalidInput("templates", "A cloze note type has one template.")
    renamed = {old_names[old]: new for old, new in zip(fields, names, strict=True) if old is not None}
    for template in note_type.templates:
        for side in ("question", "answer"):
            template[side] = _rename_fields_in(template.get(side, ""), renamed, names)
    if design.sort_field is not None and design.sort_field >= len(names):
        raise InvalidInput("sort_field", "There is no field of that number.")
    kept_sort = fields.index(note_type.sort_field) if note_type.sort_field in fields else 0
    note_type.sort_field = kept_sort if design.sort_field is None else design.sort_field
    note_type.name = design.name or note_type.name
    note_type.css = note_type.css if design.css is None else design.css
    layout = note_type.layout
    for template_of_layout in layout.templates:
        if problem := template_problem(layout, template_of_layout):
            raise InvalidInput("templates", f"“{template_of_layout.name}”: {problem}")
    return PreviousPositions(fields, templates)


def _merge_entries(
    what: str, old: list[dict[str, Any]], given: list[dict[str, Any]] | None
) -> tuple[list[dict[str, Any]], list[int | None]]:
    """Validate and apply a new list of fields or templates.

    Return the entries and their earlier positions.
    """
    if given is None:
        return old, list(range(len(old)))
    origins = [part.get("ord") for part in given]
    kept = [ord for ord in origins if ord is not None]
    if not 1 <= len(given) <= max(MAX_PARTS, len(old)):
        raise InvalidInput(what, f"A note type has from 1 to {MAX_PARTS} {what}.")
    if len(set(kept)) < len(kept) or any(ord >= len(old) for ord in kept):
        raise InvalidInput(what, "Each `ord` must be one that exists, and be given once.")
    if len({fold(part["name"]) for part in given}) < len(given):
        raise InvalidInput(what, f"Two {what} have the same name.")
    parts = [
        ({} if ord is None else old[ord]) | {key: value for key, value in part.items() if key != "ord"}
        for ord, part in zip(origins, given, strict=True)
    ]
    for ord, part in zip(origins, parts, strict=True):
        if ord is not None and part["name"] != old[ord]["name"]:
            part.setdefault(ORIGINAL_NAME, old[ord]["name"])
    return parts, origins


def _rename_fields_in(template: str, renamed: dict[str, str], names: list[str]) -> str:
    def replace(tag: re.Match[str]) -> str:
        return tag[0] if tag[2] in names else tag[1] + renamed.get(tag[2], tag[2]) + tag[3]

    return _TAG.sub(replace, template)

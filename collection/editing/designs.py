"""Validates the changes that the note type editor sends, and applies them to a note type."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

from core.basics.errors import InvalidInput
from core.collection_rules.merging_types import original_names, set_original_names
from core.models import NoteType
from core.rendering.cards import template_problem
from core.rendering.renaming import field_names_in, rename_fields_in
from core.text.plain import fold
from core.vocabulary import NoteKind

MAX_PARTS = 200
MAX_NAME_LENGTH, MAX_CODE_LENGTH = 200, 2_000_000
# The last two are the formats for the card browser that an Anki file may have.
_TEMPLATE_TEXTS = ("question", "answer", "list_question", "list_answer")
_FIELD_NAME = re.compile(r'[^:"{}#/^\x00-\x1f][^:"{}\x00-\x1f]*')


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

    @classmethod
    def unchanged(cls, note_type: NoteType) -> Self:
        return cls(list(range(len(note_type.fields))), list(range(len(note_type.templates))))

    @property
    def new_ords(self) -> dict[int, int]:
        """Maps the earlier position of each remaining template to its new position."""
        return {old: new for new, old in enumerate(self.templates) if old is not None}

    def moved_values(self, values: Sequence[str]) -> list[str]:
        """Return a note's field values in their new order."""
        return [values[old] if old is not None and old < len(values) else "" for old in self.fields]


def apply_changes(note_type: NoteType, design: NoteTypeChanges) -> PreviousPositions:
    """Change the note type without saving it.

    Templates are updated to use the new names of renamed fields.
    """
    old_names, stored_templates = note_type.field_names, deepcopy(note_type.templates)
    note_type.fields, fields = _merge_entries("fields", note_type.fields, design.fields)
    note_type.templates, templates = _merge_entries("templates", note_type.templates, design.templates)
    names = note_type.field_names
    if bad := [name for name in names if name not in old_names and not _FIELD_NAME.fullmatch(name)]:
        raise InvalidInput(
            "fields",
            f'“{bad[0]}” cannot name a field. A name cannot contain : " {{ or }}, or begin with # / or ^.',
        )
    if "FrontSide" in names and "FrontSide" not in old_names:
        raise InvalidInput(
            "fields", "“FrontSide” cannot name a field, because templates use that word for the question."
        )
    if note_type.kind != NoteKind.NORMAL and len(templates) > 1:
        raise InvalidInput("templates", "A cloze (fill in the gaps) note type can have only one template.")
    renamed = {old_names[old]: new for old, new in zip(fields, names, strict=True) if old is not None}
    for ord, template in zip(templates, note_type.templates, strict=True):
        stored = {} if ord is None else stored_templates[ord]
        template.setdefault("question", "")
        template.setdefault("answer", "")
        for key in template.keys() & _TEMPLATE_TEXTS:
            text = template[key]
            template[key] = rename_fields_in(text, _renames_for(text, stored.get(key, ""), renamed, names))
    if design.sort_field is not None and design.sort_field >= len(names):
        raise InvalidInput("sort_field", "There is no field with that number.")
    kept_sort = fields.index(note_type.sort_field) if note_type.sort_field in fields else 0
    note_type.sort_field = kept_sort if design.sort_field is None else design.sort_field
    note_type.name = design.name or note_type.name
    note_type.css = note_type.css if design.css is None else design.css
    layout = note_type.layout
    for template_of_layout in layout.templates:
        if problem := template_problem(layout, template_of_layout):
            raise InvalidInput("templates", f"“{template_of_layout.name}”: {problem}")
    return PreviousPositions(fields, templates)


def moves_fields(before: NoteType, after: NoteType, positions: PreviousPositions) -> bool:
    """Return whether each note's fields, or the text by which it is sorted, must be written again."""
    return positions.fields != list(range(len(before.fields))) or before.sort_field != after.sort_field


def may_change_cards(before: NoteType, after: NoteType, positions: PreviousPositions) -> bool:
    """Return whether a note may gain or lose cards, or its cards must follow their templates."""
    old_names = before.field_names
    pairs = zip(positions.fields, after.field_names, strict=True)
    renamed = {old_names[old]: name for old, name in pairs if old is not None}
    if positions.templates != list(range(len(before.templates))) or len(renamed) < len(old_names):
        return True
    return any(
        rename_fields_in(old["question"], renamed) != new["question"]
        for old, new in zip(before.templates, after.templates, strict=True)
    )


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
        raise InvalidInput(what, f"A note type must have from 1 to {MAX_PARTS} {what}.")
    if len(set(kept)) < len(kept) or any(ord >= len(old) for ord in kept):
        raise InvalidInput(what, "Each `ord` must be one that exists, and be given once.")
    if len({fold(part["name"]) for part in given}) < len(given):
        raise InvalidInput(what, f"Two {what} have the same name.")
    parts = [
        ({} if ord is None else old[ord]) | {key: value for key, value in part.items() if key != "ord"}
        for ord, part in zip(origins, given, strict=True)
    ]
    names = original_names(old)
    set_original_names(parts, [None if ord is None else names[ord] for ord in origins])
    return parts, origins


def _renames_for(text: str, stored: str, renamed: Mapping[str, str], names: Sequence[str]) -> dict[str, str]:
    """Return the renames that a template's text still needs, since a client may have made some itself.

    A name may be both the old name of one field and the new name of another. It means the old field if the
    stored text has it too, unless the client has added that field's new name to the text.
    """
    had, has = field_names_in(stored), field_names_in(text)
    added = has - had
    return {old: new for old, new in renamed.items() if old not in names or (old in had and new not in added)}

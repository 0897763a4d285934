"""Merges the teacher's design of a note type into a pupil's. Nothing here reads or writes the database.

The result has the teacher's fields and templates in the teacher's order, followed by the pupil's own.
"""

from collections.abc import Sequence

from core.collection_rules.merging_types import (
    Entry,
    MergedType,
    Positions,
    line_up,
    merge_lined_up,
    original_names,
    set_original_names,
)
from core.models import NoteType
from core.rendering.renaming import field_names_in
from core.vocabulary import NoteKind


def merge_designs(
    base: NoteType | None, own: NoteType, incoming: NoteType, *, by_original_names: bool
) -> MergedType:
    """Where both changed the same part, the teacher's wins.

    `by_original_names` says that the pupil's note type came from this teacher's, so that its entries can be
    paired exactly. Otherwise they are paired as in an import.
    """
    pair = _line_up_exactly if by_original_names else line_up
    templates = _templates(
        pair(base.templates if base else None, own.templates, incoming.templates), base, own, incoming
    )
    fields = pair(base.fields if base else None, own.fields, incoming.fields)
    # A field that the pupil deleted returns, as templates may need it.
    present = {at.incoming for at in fields}
    fields += [Positions(None, None, n) for n in range(len(incoming.fields)) if n not in present]
    needed = _fields_in_own_templates(templates, base, own)
    fields = [at for at in fields if not _is_removed(at) or own.field_names[at.own or 0] in needed]
    merged = merge_lined_up(
        (base, own, incoming), _in_order(fields), templates, kind=incoming.kind, replace=True
    )
    _name_entries(merged.note_type.fields, merged.fields, own.fields, incoming.fields)
    _name_entries(merged.note_type.templates, merged.templates, own.templates, incoming.templates)
    return merged


def _line_up_exactly(
    base: Sequence[Entry] | None, own: Sequence[Entry], incoming: Sequence[Entry]
) -> list[Positions]:
    in_base, in_own, in_incoming = (
        {name: position for position, name in enumerate(original_names(each or []))}
        for each in (base, own, incoming)
    )
    added = [name for name in in_incoming if name not in in_own and name not in in_base]
    return [
        Positions(in_base.get(name), in_own.get(name), in_incoming.get(name)) for name in (*in_own, *added)
    ]


def _templates(
    lined_up: list[Positions], base: NoteType | None, own: NoteType, incoming: NoteType
) -> list[Positions]:
    all_incoming = [Positions(None, None, position) for position in range(len(incoming.templates))]
    if (own.kind == NoteKind.NORMAL) != (incoming.kind == NoteKind.NORMAL):
        return all_incoming
    if incoming.kind != NoteKind.NORMAL:
        return [Positions(0 if base else None, 0, 0)]
    return _in_order([at for at in lined_up if not _is_removed(at)]) or all_incoming


def _is_removed(at: Positions) -> bool:
    return at.base is not None and at.incoming is None


def _in_order(entries: list[Positions]) -> list[Positions]:
    return sorted(entries, key=lambda at: (at.incoming is None, at.incoming or 0))


def _fields_in_own_templates(templates: list[Positions], base: NoteType | None, own: NoteType) -> set[str]:
    """Return the fields that are named in the template texts that the pupil has written or changed."""
    return {
        name
        for at in templates
        for side in ("question", "answer")
        if at.own is not None
        and (base is None or at.base is None or base.templates[at.base][side] != own.templates[at.own][side])
        for name in field_names_in(own.templates[at.own][side])
    }


def _name_entries(
    merged: list[Entry], positions: list[Positions], own: list[Entry], incoming: list[Entry]
) -> None:
    """Give the teacher's entries the original names that they have in the teacher's note type."""
    own_names, teachers_names = original_names(own), original_names(incoming)
    names: list[str | None] = []
    for at in positions:
        name = own_names[at.own or 0] if at.incoming is None else teachers_names[at.incoming]
        names.append(None if at.incoming is None and name in teachers_names else name)
    set_original_names(merged, names)

"""The three-way merge of a learner's note type with a new version of it. See `merging.py` for notes.

Fields and templates are called entries here. A merge removes no entry, because it may hold the learner's text
or progress.
"""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from core.collection_rules.merging import merge_value
from core.models import NoteType
from core.rendering.cards import template_problem
from core.rendering.renaming import rename_fields_in
from core.text.names import distinct_names
from core.vocabulary import FIELD_DEFAULTS, LATEX_DEFAULTS, NoteKind

Entry = dict[str, Any]
DESIGN_COLUMNS = ("name", "kind", "fields", "templates", "css", "sort_field", "latex")
# An entry that the learner renamed keeps its earlier name under this key, so that a merge recognises it.
ORIGINAL_NAME = "original_name"
_TEMPLATE_TEXTS = ("question", "answer", "list_question", "list_answer")


class Positions(NamedTuple):
    """The positions of one entry in the three versions of a note type. None means that a version lacks it."""

    base: int | None
    own: int | None
    incoming: int | None


class MergedType(NamedTuple):
    note_type: NoteType  # This is unsaved, and has only the `DESIGN_COLUMNS`.
    fields: list[Positions]
    templates: list[Positions]
    has_conflict: bool


def design_of(note_type: NoteType) -> dict[str, Any]:
    return deepcopy({column: getattr(note_type, column) for column in DESIGN_COLUMNS})


def original_names(entries: Iterable[Entry]) -> list[str]:
    """Return a distinct name for each entry that stays the same when the learner renames the entry."""
    entries = list(entries)
    renamed = {entry[ORIGINAL_NAME] for entry in entries if ORIGINAL_NAME in entry}
    return [
        entry.get(ORIGINAL_NAME) or entry["name"] + (" (added)" if entry["name"] in renamed else "")
        for entry in entries
    ]


def set_original_names(entries: Sequence[Entry], names: Sequence[str | None]) -> None:
    """Make `original_names` return these distinct names. An entry with None gets a name that is unused."""
    taken = set(names)
    for entry, name in zip(entries, names, strict=True):
        if name is None:
            name = entry["name"]
            while name in taken:
                name += " (added)"
            taken.add(name)
        entry.pop(ORIGINAL_NAME, None)
        if name != entry["name"]:
            entry[ORIGINAL_NAME] = name


def pair_by_name(own: Sequence[Entry], other: Sequence[Entry]) -> dict[int, int]:
    """Map positions in `own` to the positions of the same entries in `other`.

    `other` may be from before or after the learner renamed entries, so the names that fit best are used.
    """
    position_of = {entry["name"]: position for position, entry in enumerate(other)}
    pairings = (
        {position: position_of[name] for position, name in enumerate(names) if name in position_of}
        for names in (original_names(own), [entry["name"] for entry in own])
    )
    return max(pairings, key=lambda pairs: (len(pairs), sum(a == b for a, b in pairs.items())))


def line_up(base: Sequence[Entry] | None, own: Sequence[Entry], incoming: Sequence[Entry]) -> list[Positions]:
    """Return the learner's entries, followed by the incoming entries that the learner has not deleted."""
    in_incoming, in_base = pair_by_name(own, incoming), pair_by_name(own, base or [])
    base_names = {entry["name"] for entry in base or []}
    added = [
        position
        for position, entry in enumerate(incoming)
        if position not in in_incoming.values() and entry["name"] not in base_names
    ]
    for position in range(len(own)):
        # An entry was renamed if its name is gone and a new name is in its place.
        place = in_base.get(position) if base is not None or len(own) != len(incoming) else position
        if position not in in_incoming and place in added:
            added.remove(place)
            in_incoming[position] = place
    return [
        *(Positions(in_base.get(n), n, in_incoming.get(n)) for n in range(len(own))),
        *(Positions(None, None, position) for position in added),
    ]


def merge_types(base: NoteType | None, own: NoteType, incoming: NoteType, *, replace: bool) -> MergedType:
    """Merge the incoming note type into the learner's. Without a base, every difference is a conflict.

    The learner's templates keep their positions, so that no existing card changes its meaning.
    """
    fields = line_up(base.fields if base else None, own.fields, incoming.fields)
    if base and original_names(own.fields) == base.field_names:  # The learner has not chosen an order.
        fields.sort(key=lambda at: len(incoming.fields) if at.incoming is None else at.incoming)
    templates = line_up(base.templates if base else None, own.templates, incoming.templates)
    templates = [at for at in templates if at.own is not None or own.kind == NoteKind.NORMAL]
    return merge_lined_up((base, own, incoming), fields, templates, kind=own.kind, replace=replace)


def merge_lined_up(
    versions: tuple[NoteType | None, NoteType, NoteType],
    fields: list[Positions],
    templates: list[Positions],
    *,
    kind: int,
    replace: bool,
) -> MergedType:
    """Merge the base, the learner's and the incoming note type into one that has exactly these entries."""
    merger, own = _Merger(*versions, replace), versions[1]
    merged = NoteType(kind=kind, fields=[merger.entry("fields", at) for at in fields], templates=[])
    for field, name in zip(merged.fields, distinct_names(merged.field_names), strict=True):
        field["name"] = name  # One side may have renamed a field to a name that the other side has added.
    merger.use_field_names(fields, merged.field_names)
    for column in ("name", "css", "latex"):
        setattr(merged, column, merger.value(*(getattr(each, column, None) for each in merger.versions)))
    if not own.latex and merged.latex == LATEX_DEFAULTS:
        merged.latex = {}
    merged.sort_field = merger.value(*merger.sort_fields(fields)) or 0

    kept = []
    for at in templates:
        if template := merger.template(merged, at):
            merged.templates.append(template)
            kept.append(at)
    return MergedType(merged, fields, kept, merger.has_conflict)


class _Merger:
    """Merges the parts of three versions of a note type, and remembers whether any part was a conflict."""

    def __init__(self, base: NoteType | None, own: NoteType, incoming: NoteType, replace: bool) -> None:
        # These copies are in the order of `Positions`.
        self.versions = [each and NoteType(**design_of(each)) for each in (base, own, incoming)]
        self._incoming, self._replace, self.has_conflict = incoming, replace, False

    def value(self, base: Any, own: Any, incoming: Any) -> Any:
        value, is_conflict = merge_value(base, own, incoming, replace=self._replace)
        self.has_conflict |= is_conflict
        return value

    def entry(self, column: str, at: Positions) -> Entry:
        base, own, incoming = self._entries(column, at)
        if not (own and incoming):
            return own or incoming
        merged = {
            key: value
            for key in (own | incoming)
            if (value := self.value(base.get(key), own.get(key), incoming.get(key))) is not None
            and (key in own or value != FIELD_DEFAULTS.get(key))
        }
        merged.pop(ORIGINAL_NAME, None)
        if merged["name"] != incoming["name"]:
            merged[ORIGINAL_NAME] = incoming["name"]
        elif merged["name"] == own["name"] and ORIGINAL_NAME in own:
            merged[ORIGINAL_NAME] = own[ORIGINAL_NAME]
        return merged

    def template(self, merged: NoteType, at: Positions) -> Entry:
        """Merge one template. The learner's is kept if the merged one shows a field that they deleted."""
        template = self.entry("templates", at)
        if at.incoming is None or not _has_problem(merged, template):
            return template
        if _has_problem(self._incoming, self._incoming.templates[at.incoming]):
            return template
        self.has_conflict = True
        return self._entries("templates", at)[1]

    def use_field_names(self, fields: list[Positions], names: list[str]) -> None:
        """Make the templates of all three versions refer to the fields by their merged names."""
        for index, version in enumerate(self.versions):
            if version:
                old_names = version.field_names
                pairs = zip((at[index] for at in fields), names, strict=True)
                renamed = {old_names[position]: name for position, name in pairs if position is not None}
                for template in version.templates:
                    for key in template.keys() & _TEMPLATE_TEXTS:
                        template[key] = rename_fields_in(template[key], renamed)

    def sort_fields(self, fields: list[Positions]) -> list[int | None]:
        """Return the merged position of each version's sort field."""
        return [
            next((n for n, at in enumerate(fields) if version and at[index] == version.sort_field), None)
            for index, version in enumerate(self.versions)
        ]

    def _entries(self, column: str, at: Positions) -> list[Entry]:
        pairs = zip(self.versions, at, strict=True)
        return [{} if position is None else getattr(version, column)[position] for version, position in pairs]


def _has_problem(note_type: NoteType, template: Entry) -> bool:
    layout = NoteType(name="", kind=note_type.kind, fields=note_type.fields, templates=[template]).layout
    return template_problem(layout, layout.templates[0]) is not None

"""Decides which note type each imported note gets, and which of its fields takes which text."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from collection.formats.records import NoteTypeRecord, Source
from collection.formats.tables.table import column_key
from collection.importing.context import ImportContext
from core.collection_rules.merging_types import (
    design_of,
    line_up,
    merge_types,
    original_names,
    pair_by_name,
)
from core.models import NoteType, User
from core.rendering.layout import Layout
from core.rendering.references import rename_media
from core.undo.recording import Overwrites
from core.vocabulary import NoteKind
from core.writes.writer import Writer


@dataclass
class Conversion:
    """Says how the learner's note and the file's note fit the note type that the imported note gets."""

    note_type: NoteType  # This is unsaved until the import needs it.
    # For each field of `note_type`, these lists give its position in the learner's note and in the file's.
    own_fields: Sequence[int | None]
    file_fields: Sequence[int | None]
    # This maps the file's templates to those of `note_type`. If it is None, cards keep their ordinals.
    ordinals: Mapping[int, int] | None = None

    @cached_property
    def field_keys(self) -> list[str]:
        return original_names(self.note_type.fields)

    @cached_property
    def layout(self) -> Layout:
        return self.note_type.layout


class NoteTypePlanner:
    """Plans the conversions of one import. Only `save` writes anything.

    A note type is changed in place only if its fields and templates stay the same ones. Otherwise the file's
    notes move to a new note type, and the learner's other notes are not affected.
    """

    def __init__(self, user: User, source: Source, renamed_media: Mapping[str, str], replace: bool) -> None:
        self._warnings, self._table, self._replace = source.warnings, source.table, replace
        self._in_file = [_note_type_of(record, renamed_media) for record in source.note_types]
        self._own = NoteType.objects.owned_by(user).order_by("pk").in_bulk()
        self._known = [each for each in self._own.values() if each.replaced_by_id is None]
        self._overwrites = Overwrites()
        self._conversions: dict[tuple[int | None, int], Conversion] = {}

    def own_type(self, pk: int) -> NoteType:
        return self._own[pk]

    def agrees(self, own_id: int, index: int) -> bool:
        """Return whether the learner's note type has the id of the file's, or its name and fields."""
        own, incoming = self._own[own_id], self._in_file[index]
        return own.source_id == incoming.source_id or any(
            (each.name, each.field_names) == (incoming.name, incoming.field_names)
            for each in (own, _base_of(own) or own)
        )

    def conversion(self, own_id: int | None, index: int) -> Conversion:
        """Return the conversion for a note of the file's note type at `index`.

        `own_id` is the note type of the learner's version of that note, or None if the note is new.
        """
        if (own_id, index) not in self._conversions:
            if own_id is None:
                conversion = self._for_new_notes(index)
            elif self._table:
                conversion = self._for_rows(self._own[own_id], index)
            else:
                conversion = self._merged(self._own[own_id], self._in_file[index])
            self._conversions[own_id, index] = conversion
        return self._conversions[own_id, index]

    def save(self, writer: Writer, context: ImportContext) -> None:
        """Write the note types that the conversions so far have added or changed."""
        for note_type in self._known:
            if note_type.pk is None:
                vars(note_type).update(context.common_columns)
                self._own[writer.create(note_type).pk] = note_type
        self._overwrites.save(writer, context.change)
        self._overwrites = Overwrites()

    def _for_new_notes(self, index: int) -> Conversion:
        incoming = self._in_file[index]
        same_id = [each for each in reversed(self._known) if each.pk and each.source_id == incoming.source_id]
        same_id.sort(key=lambda own: _structure(_base_of(own) or own) != _structure(incoming))
        if self._table:
            own = next((each for each in same_id if design_of(each) == design_of(incoming)), None)
            own = own or next(iter(same_id), None) or self._known_or_new(incoming)
            return _unchanged(own, incoming)
        if own := next((each for each in same_id if _is_edition_of(incoming, each)), None):
            return self._merged(own, incoming)
        return _unchanged(self._known_or_new(incoming, base=incoming), incoming)

    def _merged(self, own: NoteType, incoming: NoteType) -> Conversion:
        base = _base_of(own) or (own if own.modified_ms == 0 else None)  # A built-in type is unedited at 0.
        if (own.kind == NoteKind.NORMAL) != (incoming.kind == NoteKind.NORMAL) or (
            base and own.source_id == incoming.source_id and incoming.modified_ms < base.modified_ms
        ):
            return _unchanged(own, incoming)
        merged, fields, templates, has_conflict = merge_types(base, own, incoming, replace=self._replace)
        if has_conflict and not self._replace:
            self._warnings.count_once("Note types that keep your changes instead of the file’s", own.name)
        merged.source_id, merged.modified_ms = (
            incoming.source_id,
            max(own.modified_ms + 1, incoming.modified_ms),
        )
        if design_of(merged) == design_of(own):
            target = own
        elif own.source_id == incoming.source_id and _keys(merged) == _keys(own):
            target, columns = own, {"modified_ms": merged.modified_ms, "last_imported": _as_base(incoming)}
            self._overwrites.set(own, design_of(merged) | columns)
            self._warnings.count_once("Note types whose cards take the file’s design", own.name)
        else:
            target = self._known_or_new(merged, base=incoming)
        return Conversion(
            target,
            [at.own for at in fields],
            [at.incoming for at in fields],
            _ordinals(own, [at.incoming for at in templates]),
        )

    def _for_rows(self, own: NoteType, index: int) -> Conversion:
        """Fit a row's cells to the learner's note, which may have another note type than new rows get."""
        assert self._table is not None
        incoming, given = self._in_file[index], self._table.fields_with_column[index]
        file_field_of = _pair_columns(own.field_names, incoming.field_names)
        if left_out := given - set(file_field_of.values()):
            # A plain note type that the learner never edited can give way to one with more fields.
            if own.modified_ms == 0 and len(own.templates) == 1 and len(own.fields) < len(incoming.fields):
                wider = self.conversion(None, index)
                own_field_of = _pair_columns(wider.note_type.field_names, own.field_names)
                own_fields = [own_field_of.get(n) for n in range(len(wider.note_type.fields))]
                return Conversion(wider.note_type, own_fields, wider.file_fields)
            for field in sorted(left_out):
                cause = f"Columns left out for your notes of the type {own}, which has no field for them"
                self._warnings.count_once(cause, incoming.field_names[field])
        positions = range(len(own.fields))
        return Conversion(own, positions, [file_field_of.get(position) for position in positions])

    def _known_or_new(self, wanted: NoteType, base: NoteType | None = None) -> NoteType:
        alike = [each for each in self._known if (each.layout, each.css) == (wanted.layout, wanted.css)]
        if alike:
            return max(alike, key=lambda each: each.source_id == wanted.source_id)
        self._known.append(
            NoteType(
                **design_of(wanted),
                source_id=wanted.source_id,
                modified_ms=wanted.modified_ms,
                last_imported=base and _as_base(base),
            )
        )
        return self._known[-1]


def _note_type_of(record: NoteTypeRecord, renamed_media: Mapping[str, str]) -> NoteType:
    note_type = NoteType(**asdict(record) | {"css": rename_media(record.css, renamed_media)})
    for template in note_type.templates:
        template |= {side: rename_media(template[side], renamed_media) for side in ("question", "answer")}
    return note_type


def _as_base(note_type: NoteType) -> dict[str, object]:
    return design_of(note_type) | {"modified_ms": note_type.modified_ms}


def _base_of(note_type: NoteType) -> NoteType | None:
    return NoteType(**note_type.last_imported) if note_type.last_imported else None


def _structure(note_type: NoteType) -> tuple[list[str], list[str]]:
    return note_type.field_names, [template["name"] for template in note_type.templates]


def _keys(note_type: NoteType) -> tuple[list[str], list[str]]:
    return original_names(note_type.fields), original_names(note_type.templates)


def _is_edition_of(incoming: NoteType, own: NoteType) -> bool:
    """Return whether a note type with an equal id is the learner's, perhaps with more fields or templates.

    The id alone does not say so, because many unrelated decks have copied their ids from the same examples.
    """
    base = _base_of(own) or own
    only_adds = all(
        set(old) <= set(new) for old, new in zip(_structure(base), _structure(incoming), strict=True)
    )
    return own.kind == incoming.kind and (
        _structure(incoming) in (_structure(own), _structure(base))
        or (only_adds and incoming.name == base.name)
    )


def _unchanged(own: NoteType, incoming: NoteType) -> Conversion:
    """Return the conversion that leaves the learner's note type as it is."""
    base = _base_of(own)
    fields = line_up(base.fields if base else None, own.fields, incoming.fields)[: len(own.fields)]
    templates = pair_by_name(own.templates, incoming.templates)
    return Conversion(
        own,
        range(len(fields)),
        [at.incoming for at in fields],
        _ordinals(own, [templates.get(position) for position in range(len(own.templates))]),
    )


def _ordinals(note_type: NoteType, file_templates: Sequence[int | None]) -> dict[int, int] | None:
    if note_type.kind != NoteKind.NORMAL:
        return None
    return {in_file: ord for ord, in_file in enumerate(file_templates) if in_file is not None}


def _pair_columns(names: Sequence[str], other_names: Sequence[str]) -> dict[int, int]:
    """Map positions in `names` to positions in `other_names`: first by name, and the rest in order."""
    free = {column_key(name): position for position, name in enumerate(other_names)}
    pairs = {n: free.pop(key) for n, key in enumerate(map(column_key, names)) if key in free}
    unpaired = [position for position in range(len(other_names)) if position not in pairs.values()]
    return pairs | dict(zip((n for n in range(len(names)) if n not in pairs), unpaired, strict=False))

"""Decides which of a pupil's note types each shared note gets, and keeps those note types up to date.

A note type is changed in place only if its fields and templates stay the same ones, and the pupil has no
notes of their own in it. Otherwise the class's notes move to a new note type one chunk at a time. So a note
always fits its type, and a teacher's change never reaches the pupil's own notes.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from classes.delivery.designs import merge_designs
from classes.delivery.edition import Edition
from classes.models import ReceivedNoteType, SharedNoteType
from collection.importing.note_types import Conversion
from core.basics.days import now_ms
from core.collection_rules.merging_types import DESIGN_COLUMNS, MergedType, design_of, original_names
from core.models import Note, NoteType
from core.rendering.references import rename_media
from core.vocabulary import NoteKind
from core.writes.writer import Writer


@dataclass
class TypeConversion(Conversion):
    """Here the "file" of a `Conversion` is the teacher's note."""

    # This maps the templates of the note's present type to those of `note_type`, unless they stay in place.
    new_ords: dict[int, int] | None = None
    # The fields and templates are exactly the teacher's, so a note can be copied as it is.
    is_exact_copy: bool = False

    def ord_for(self, teachers_ord: int) -> int | None:
        return teachers_ord if self.ordinals is None else self.ordinals.get(teachers_ord)

    @property
    def own_templates(self) -> set[int]:
        if self.ordinals is None:
            return set()
        return set(range(len(self.note_type.templates))) - set(self.ordinals.values())


class PupilNoteTypes:
    def __init__(self, edition: Edition, renamed_files: Mapping[str, str]) -> None:
        self._edition, self._renamed_files = edition, renamed_files
        self._conversions: dict[tuple[int | None, int], TypeConversion] = {}
        self._by_id: dict[int, NoteType] = {}
        self._replaced: set[int] = set()

    def forget(self) -> None:
        """Read the note types again, because the pupil may have changed them."""
        self._conversions.clear()
        self._by_id.clear()

    def own_type(self, pk: int) -> NoteType:
        if pk not in self._by_id:
            self._by_id[pk] = NoteType.objects.get(pk=pk)
        return self._by_id[pk]

    def conversion(self, writer: Writer, own_id: int | None, origin: int) -> TypeConversion:
        """`own_id` is the note type of the pupil's note, or None if the pupil does not have the note yet."""
        if (own_id, origin) not in self._conversions:
            shared = self._edition.types[origin]
            if own_id is not None:
                conversion = self._merged(writer, self.own_type(own_id), shared)
            elif latest := _received(writer, origin).order_by("-teacher_revision", "-pk").first():
                conversion = self.conversion(writer, latest.note_type_id, origin)
            else:
                incoming = self._incoming(shared)
                conversion = _unchanged(self._create(writer, design_of(incoming), shared), incoming)
            self._conversions[own_id, origin] = conversion
        return self._conversions[own_id, origin]

    def up_to_date(self, writer: Writer, origin: int) -> list[int] | None:
        """Apply a changed design, and return the pupil's note types that have it.

        Return None if the pupil has never got this note type.
        """
        if not _received(writer, origin).exists():
            return None
        self.conversion(writer, None, origin)
        current = _received(writer, origin).filter(
            teacher_revision__gte=self._edition.types[origin].teacher_revision
        )
        return list(current.values_list("note_type", flat=True))

    def delete_replaced(self, writer: Writer) -> None:
        writer.delete(NoteType.objects.filter(pk__in=self._replaced, notes=None))

    def _merged(self, writer: Writer, own: NoteType, shared: SharedNoteType) -> TypeConversion:
        incoming = self._incoming(shared)
        received = _received(writer, shared.origin).filter(note_type=own).first()
        if received and received.teacher_revision >= shared.teacher_revision:
            return _unchanged(own, incoming)
        base = NoteType(**received.design) if received else _base_of_other_origin(own)
        merged = merge_designs(base, own, incoming, by_original_names=received is not None)
        design = design_of(merged.note_type)
        if merged.has_conflict:
            _keep_pupils_design(writer, own)
        if design == design_of(own) or (_has_same_entries(own, merged) and not self._has_own_notes(own)):
            if design != design_of(own):
                writer.assign(own, **design, modified_ms=max(now_ms(), own.modified_ms + 1))
            self._record(writer, own, shared)
            return _unchanged(own, incoming)
        self._replaced.add(own.pk)
        current = _received(writer, shared.origin).filter(teacher_revision=shared.teacher_revision)
        alike = (each.note_type for each in current.select_related("note_type"))
        target = next((each for each in alike if design_of(each) == design), None)
        conversion = _unchanged(target or self._create(writer, design, shared), incoming)
        conversion.own_fields = [at.own for at in merged.fields]
        if own.kind == incoming.kind == NoteKind.NORMAL:
            conversion.new_ords = {
                at.own: ord for ord, at in enumerate(merged.templates) if at.own is not None
            }
        return conversion

    def _has_own_notes(self, note_type: NoteType) -> bool:
        is_own = Q(last_imported__isnull=True) | ~Q(last_imported__has_key=self._edition.base_key)
        return Note.objects.filter(is_own, note_type=note_type).exists()

    def _incoming(self, shared: SharedNoteType) -> NoteType:
        note_type = NoteType(**deepcopy(shared.design))
        note_type.css = rename_media(note_type.css, self._renamed_files)
        for template in note_type.templates:
            template |= {
                side: rename_media(template[side], self._renamed_files) for side in ("question", "answer")
            }
        return note_type

    def _create(self, writer: Writer, design: dict[str, Any], shared: SharedNoteType) -> NoteType:
        # At 0, a note type counts as a built-in one that was never edited.
        note_type = NoteType(**design, source_id=shared.source_id, modified_ms=max(1, shared.modified_ms))
        note_type.owner = writer.user
        self._by_id[writer.create(note_type).pk] = note_type
        self._record(writer, note_type, shared)
        return note_type

    def _record(self, writer: Writer, note_type: NoteType, shared: SharedNoteType) -> None:
        values = {"teacher_revision": shared.teacher_revision, "design": design_of(self._incoming(shared))}
        ReceivedNoteType.objects.update_or_create(
            values, owner=writer.user, origin=shared.origin, note_type=note_type
        )


def _received(writer: Writer, origin: int) -> QuerySet[ReceivedNoteType]:
    return ReceivedNoteType.objects.owned_by(writer.user).filter(origin=origin)


def _base_of_other_origin(own: NoteType) -> NoteType | None:
    """Return the design that the note type last got from a file or from another note type of a teacher."""
    if received := ReceivedNoteType.objects.filter(note_type=own).order_by("pk").last():
        return NoteType(**received.design)
    if own.last_imported:
        return NoteType(**{column: own.last_imported[column] for column in DESIGN_COLUMNS})
    return own if own.modified_ms == 0 else None


def _has_same_entries(own: NoteType, merged: MergedType) -> bool:
    """Return whether the notes and cards of the note type fit the merged design as they are."""
    new = merged.note_type
    return (
        (own.kind, own.sort_field) == (new.kind, new.sort_field)
        and original_names(own.fields) == original_names(new.fields)
        and [at.own for at in merged.fields] == list(range(len(own.fields)))
        and [at.own for at in merged.templates] == list(range(len(own.templates)))
    )


def _keep_pupils_design(writer: Writer, own: NoteType) -> None:
    """Store the pupil's design as a note type of its own, because the teacher's replaces a part of it."""
    design = design_of(own) | {"name": f"{own.name} (your version)"}
    same_name = NoteType.objects.owned_by(writer.user).filter(name=design["name"])
    if design not in map(design_of, same_name):
        writer.create(NoteType(owner=writer.user, modified_ms=now_ms(), **design))


def _unchanged(own: NoteType, incoming: NoteType) -> TypeConversion:
    """Return the conversion for a note type that has the teacher's design, perhaps with the pupil's edits."""
    position_of = {name: position for position, name in enumerate(original_names(incoming.fields))}
    teachers_fields = [position_of.get(name) for name in original_names(own.fields)]
    ord_of = {name: ord for ord, name in enumerate(original_names(own.templates))}
    ordinals = {
        ord: ord_of[name] for ord, name in enumerate(original_names(incoming.templates)) if name in ord_of
    }
    return TypeConversion(
        own,
        range(len(own.fields)),
        teachers_fields,
        ordinals if own.kind == NoteKind.NORMAL else None,
        is_exact_copy=_entries(own) == _entries(incoming),
    )


def _entries(note_type: NoteType) -> tuple[Any, ...]:
    return original_names(note_type.fields), original_names(note_type.templates), note_type.sort_field

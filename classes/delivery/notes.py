"""Adds the teacher's notes to a pupil's collection, and merges corrections into those that they have."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from classes.bases import came_from_a_teacher, stored_base
from classes.delivery.cards import CardUpdates, NoteFacts
from classes.delivery.context import Delivery
from classes.delivery.edition import PublishedNote
from classes.delivery.matching import match_notes
from classes.delivery.note_types import TypeConversion
from classes.models import CardLink, FieldConflict
from collection.editing.converting_notes import move_cards_to_templates
from collection.importing.note_plans import PACKAGE, bases_after_conversion
from core.collection_rules.merging import NoteBase, NoteContent, field_digest, merge_note
from core.collection_rules.merging_types import original_names
from core.collection_rules.notes import CONTENT_FIELDS, set_content
from core.collection_rules.source_ids import create_with_source_ids
from core.models import Card, Note
from core.models.lookups import id_in
from core.rendering.cards import card_ordinals
from core.rendering.references import rename_media

_MERGED_COLUMNS = ("fields", "tags", "note_type_id", "last_imported", "guid", "imported_by_id")
_SAVED_COLUMNS = tuple({*_MERGED_COLUMNS, *CONTENT_FIELDS, "modified_ms"})


def update_notes(delivery: Delivery, shared: Sequence[PublishedNote]) -> None:
    """Bring these notes and their cards up to date. Calling this again changes nothing."""
    rows = CardLink.objects.filter(
        id_in("shared_card", [card.pk for each in shared for card in each.cards]), copy=delivery.copy
    )
    links = {link.shared_card_id: link for link in rows}
    own, guids = match_notes(delivery, shared, links)
    cards, notes = CardUpdates(delivery, links), _NoteUpdates(delivery)
    known = [(each, own[each.row.pk]) for each in shared if each.row.pk in own]
    facts = notes.merge(known, guids)
    cards.update(facts)
    lacking = [each for each in shared if each.row.pk not in own]
    for each in lacking:
        cards.withdraw_removed_cards(each)
    cards.add(notes.add(list(filter(cards.is_owed, lacking)), guids))
    cards.writes.save()


class _NoteUpdates:
    def __init__(self, delivery: Delivery) -> None:
        self._delivery, self._writer, self._key = delivery, delivery.writer, delivery.edition.base_key
        self._conflicts: list[FieldConflict] = []
        self._agreed: set[tuple[int, str]] = set()  # In these fields of notes, both now have the same text.

    def add(
        self, shared: Sequence[PublishedNote], guids: dict[int, str]
    ) -> list[tuple[PublishedNote, Note, TypeConversion]]:
        added = []
        for each in shared:
            row = each.row
            conversion = self._delivery.types.conversion(self._writer, None, row.type_origin)
            incoming = self._incoming(each, conversion)
            note = Note(owner=self._writer.user, note_type=conversion.note_type, guid=guids[row.pk])
            note.created_ms, note.modified_ms = row.created_ms, row.modified_ms
            note.last_imported = {self._key: stored_base(row, incoming)}
            set_content(note, [incoming.fields.get(key, "") for key in conversion.field_keys], incoming.tags)
            added.append((each, note, conversion))
        create_with_source_ids(self._writer, [note for _, note, _ in added], self._delivery.now_ms)
        return added

    def merge(self, pairs: Sequence[tuple[PublishedNote, Note]], guids: dict[int, str]) -> list[NoteFacts]:
        facts, changed = [], []
        moving: dict[tuple[tuple[int, int], ...], list[int]] = defaultdict(list)
        for shared, note in pairs:
            if shared.row.is_removed:
                facts.append(NoteFacts(shared, note))
                continue
            before = [getattr(note, column) for column in _MERGED_COLUMNS]
            note.note_type = self._delivery.types.own_type(note.note_type_id)
            conversion = self._delivery.types.conversion(
                self._writer, note.note_type_id, shared.row.type_origin
            )
            if conversion.new_ords is not None:
                moving[tuple(conversion.new_ords.items())].append(note.pk)
            facts.append(self._merge(shared, note, conversion))
            # Undoing the import that brought this note must no longer delete it.
            note.guid, note.imported_by_id = guids.get(shared.row.pk, note.guid), None
            if before != [getattr(note, column) for column in _MERGED_COLUMNS]:
                changed.append(note)
        self._writer.save_many(changed, _SAVED_COLUMNS)
        for new_ords, note_ids in moving.items():
            move_cards_to_templates(self._writer, Card.objects.filter(note__in=note_ids), dict(new_ords))
        self._save_conflicts([note.pk for _, note in pairs])
        return facts

    def _merge(self, shared: PublishedNote, note: Note, conversion: TypeConversion) -> NoteFacts:
        """Give the note its merged content, without saving it."""
        keys, incoming = conversion.field_keys, self._incoming(shared, conversion)
        had_cards = card_ordinals(note.note_type.layout, note.fields, note.tags)
        if conversion.new_ords is not None:
            had_cards = [conversion.new_ords[ord] for ord in had_cards if ord in conversion.new_ords]
        self._rescue_removed_fields(note, conversion)
        bases = bases_after_conversion(note, conversion)
        texts = ["" if position is None else note.fields[position] for position in conversion.own_fields]
        content, stored = (
            NoteContent(dict(zip(keys, texts, strict=True)), note.tags.split()),
            self._base_in(bases),
        )
        # The pupil may have got a later text of this note through another class of the same teacher.
        if bases.get(self._key, {}).get("revision", 0) <= shared.row.teacher_revision:
            base = NoteBase(stored.get("digests", {}), stored.get("tags", []), stored.get("own_tags", []))
            content, base, conflicts = merge_note(base, content, incoming, replace=False, removes_tags=True)
            self._note_conflicts(shared, note, content, incoming, conflicts)
            # A conflict is stored until the pupil chooses, so the base advances in every field.
            received = stored_base(shared.row, NoteContent(incoming.fields, base.tags), base.own_tags)
            bases[self._key] = received | ({} if came_from_a_teacher(bases) else {"was_own": True})
        fields, before = list(content.fields.values()), (note.fields, note.tags)
        note.note_type, note.last_imported = conversion.note_type, bases
        set_content(note, fields, content.tags)
        if (note.fields, note.tags) != before:
            note.modified_ms = max(self._delivery.now_ms, note.modified_ms + 1)
        teachers_fields = [incoming.fields.get(key, "") for key in keys]
        has_cards = card_ordinals(conversion.layout, fields, note.tags)
        teacher_has = (
            card_ordinals(conversion.layout, teachers_fields, shared.row.tags)
            if fields != teachers_fields
            else has_cards
        )
        is_personal = fields != teachers_fields or not came_from_a_teacher(bases)
        return NoteFacts(
            shared,
            note,
            conversion,
            frozenset(had_cards),
            frozenset(has_cards),
            frozenset(teacher_has),
            is_personal,
        )

    def _base_in(self, bases: dict[str, Any]) -> dict[str, Any]:
        """Return this teacher's base, or else the one from the file that the pupil imported."""
        return bases.get(self._key) or bases.get(PACKAGE) or next(iter(bases.values()), {})

    def _incoming(self, shared: PublishedNote, conversion: TypeConversion) -> NoteContent:
        fields, renamed = shared.row.fields, self._delivery.copy.renamed_files
        pairs = zip(conversion.field_keys, conversion.file_fields, strict=True)
        texts = {
            key: rename_media(fields[position], renamed) for key, position in pairs if position is not None
        }
        return NoteContent(texts, shared.row.tags.split())

    def _rescue_removed_fields(self, note: Note, conversion: TypeConversion) -> None:
        """Keep the text that the pupil wrote in a field which the teacher has removed."""
        if conversion.note_type.pk == note.note_type_id:
            return
        digests = self._base_in(note.last_imported or {}).get("digests", {})
        for position, key in enumerate(original_names(note.note_type.fields)):
            if position not in conversion.own_fields:
                self._agreed.add((note.pk, key))
                if (text := note.fields[position]) and field_digest(text) != digests.get(key):
                    name = note.note_type.field_names[position]
                    self._conflicts.append(
                        FieldConflict(note=note, key=name, text=text, is_field_removed=True)
                    )

    def _note_conflicts(
        self,
        shared: PublishedNote,
        note: Note,
        merged: NoteContent,
        incoming: NoteContent,
        conflicts: list[str],
    ) -> None:
        self._agreed.update(
            (note.pk, key) for key, text in incoming.fields.items() if merged.fields[key] == text
        )
        self._conflicts += [
            FieldConflict(note=note, key=key, text=incoming.fields[key], shared_note_id=shared.row.pk)
            for key in conflicts
        ]

    def _save_conflicts(self, note_ids: list[int]) -> None:
        outdated = self._agreed | {
            (each.note_id, each.key) for each in self._conflicts if not each.is_field_removed
        }
        stored = FieldConflict.objects.filter(note__in=note_ids, is_field_removed=False)
        if ids := [pk for pk, *place in stored.values_list("pk", "note", "key") if tuple(place) in outdated]:
            FieldConflict.objects.filter(pk__in=ids).delete()
        for conflict in self._conflicts:
            conflict.owner = self._writer.user
        FieldConflict.objects.bulk_create(self._conflicts)

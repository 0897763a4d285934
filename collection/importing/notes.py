"""Imports notes and their cards. Notes are matched to existing ones by guid."""

from collections.abc import Mapping
from dataclasses import dataclass

from collection.formats.records import CardRecord, NoteRecord
from collection.importing.cards import CardDraft, CardWriter
from collection.importing.context import ImportContext, columns_of
from core.collection_rules.notes import CONTENT_FIELDS, next_new_position, set_content
from core.models import MediaFile, Note, NoteType
from core.rendering.cards import card_ordinals
from core.rendering.latex import latex_files
from core.rendering.references import loads_from_the_web, media_names, rename_media
from core.text.plain import fold
from core.undo.recording import Overwrites
from core.vocabulary import NoteKind

# These tags survive when a newer note replaces the tags, because shared decks do not include them.
_LEARNERS_TAGS = ("marked", "leech")


@dataclass(slots=True)
class _Draft:
    record: NoteRecord
    note: Note
    cards: list[CardDraft]


class NoteWriter:
    def __init__(
        self,
        context: ImportContext,
        cards: CardWriter,
        note_types: list[NoteType],
        renamed: Mapping[str, str],
    ) -> None:
        self._context, self._cards, self._note_types, self._renamed = context, cards, note_types, renamed
        self._layouts = [note_type.layout for note_type in note_types]
        self._media = set(MediaFile.objects.owned_by(context.user).values_list("name", flat=True))
        self._position = next_new_position(context.user)

    def write(self, records: list[NoteRecord]) -> None:
        drafts = [self._draft(record) for record in records]
        with self._context.chunks.writing() as writer:
            notes = Note.objects.owned_by(writer.user).select_related("note_type")
            existing = {note.guid: note for note in notes.filter(guid__in=[d.note.guid for d in drafts])}
            new_notes, kept, overwrites = [], [], Overwrites()
            for draft in drafts:
                if (note := existing.get(draft.note.guid)) is None:
                    new_notes.append(draft.note)
                    kept.append((draft.note, draft))
                elif self._update(overwrites, note, draft):
                    kept.append((note, draft))
            overwrites.save(writer, self._context.change)
            writer.create_many(new_notes, unique="guid")
            self._cards.write(writer, [(note, card) for note, draft in kept for card in draft.cards])

    def _draft(self, record: NoteRecord) -> _Draft:
        note = Note(
            **self._context.common_columns,
            **columns_of(record, ("guid", "created_ms", "modified_ms")),
            note_type=self._note_types[record.note_type],
        )
        set_content(note, [rename_media(field, self._renamed) for field in record.fields], record.tags)
        self._check_media(note)
        cards = record.cards or self._generated_cards(record, note)
        return _Draft(record, note, [self._cards.draft(card, with_note=True) for card in cards])

    def _generated_cards(self, record: NoteRecord, note: Note) -> list[CardRecord]:
        if not (ordinals := card_ordinals(self._layouts[record.note_type], note.fields, note.tags)):
            self._context.warnings.count("Notes whose card has nothing to ask until you edit them", note)
        self._position += 1
        return [
            CardRecord(None, ord=ord, deck=record.deck, new_position=self._position - 1)
            for ord in ordinals or [0]
        ]

    def _check_media(self, note: Note) -> None:
        markup, warnings = " ".join(note.fields), self._context.warnings
        if "<" not in markup and "[" not in markup:
            return
        for name in sorted(media_names(markup) - self._media):
            self._media.add(name)  # This prevents a second warning about the same file.
            warnings.count("Media that notes use but that is missing", name)
        if set(latex_files(markup, svg=note.note_type.latex.get("svg", False))) - self._media:
            warnings.count("Notes with LaTeX whose image is missing", note)
        if loads_from_the_web(markup):
            warnings.count("Notes with media on the web, which cards may not load", note)

    def _update(self, overwrites: Overwrites, note: Note, draft: _Draft) -> bool:
        """Update an existing note, and return whether the file's cards should be imported for it."""
        incoming, context = draft.note, self._context
        if draft.record.keep_existing:
            if note.note_type_id != incoming.note_type_id:
                context.warnings.count("Notes left as they are, since here they have another note type", note)
            return False
        if not _same_cards(note.note_type, incoming.note_type):
            context.warnings.count(
                "Notes left as they are, since here their note type makes other cards", note
            )
            return False
        columns = {"deleted_ms": None}
        if incoming.modified_ms >= note.modified_ms:
            own_tags = note.tags.split()
            if incoming.modified_ms > note.modified_ms:
                own_tags = [tag for tag in own_tags if fold(tag) in _LEARNERS_TAGS]
            set_content(incoming, incoming.fields, [*own_tags, *incoming.tags.split()])
            if (note.fields, set(note.tags.split())) != (incoming.fields, set(incoming.tags.split())):
                columns |= columns_of(incoming, (*CONTENT_FIELDS, "modified_ms", "note_type_id"))
            elif (
                incoming.modified_ms > note.modified_ms
                or incoming.note_type.modified_ms > note.note_type.modified_ms
            ):
                columns |= columns_of(incoming, ("note_type_id",))
        elif note.fields != incoming.fields:
            context.warnings.count("Notes left as they are, since your version is newer", note)
        overwrites.set(note, columns)
        return True


def _same_cards(existing: NoteType, incoming: NoteType) -> bool:
    """Return whether each card ordinal of the existing note type means the same template in the incoming one.

    The incoming type may have added or renamed templates, but must not have moved or removed any.
    """
    if NoteKind.NORMAL not in (existing.kind, incoming.kind):
        return True
    existing_names, incoming_names = (
        [template["name"] for template in each.templates] for each in (existing, incoming)
    )
    moved = any(
        name in incoming_names and incoming_names.index(name) != ord
        for ord, name in enumerate(existing_names)
    )
    return existing.kind == incoming.kind and not moved and len(incoming_names) >= len(existing_names)

"""Gives notes another note type. Their cards keep their progress."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from django.db.models import QuerySet

from collection.editing.bulk import notes_of
from collection.editing.cards_of_note import CardPlan, card_changes, ordinals_of
from collection.editing.converting_notes import convert_cards
from collection.editing.designs import PreviousPositions
from collection.editing.note_types import earlier_design_of
from collection.editing.notes import Content, saved_note_type
from collection.editing.stock import find_note_type
from core.basics.errors import Conflict, InvalidInput
from core.collection_rules.notes import CONTENT_FIELDS, searchable, set_content
from core.models import Card, Change, Note, NoteType, User
from core.models.lookups import id_in
from core.rendering.cards import card_ordinals
from core.search.limits import Deadline
from core.search.query import within_search_limits
from core.undo.note_type_changes import NoteTypeRecording
from core.undo.recording import Recorder
from core.vocabulary import NoteKind, Phase
from core.writes.writer import Writer, writing

_EXTRA_SECONDS_PER_NOTE = 0.0002
_EXAMPLE_LENGTH = 120


@dataclass(frozen=True)
class TypeMapping:
    """Says which field and which template of `source` each field and template of `target` takes."""

    source: NoteType
    target: NoteType
    positions: PreviousPositions

    @classmethod
    def parse(cls, user: User, given: Mapping[str, Any]) -> Self:
        source, target = (
            NoteType.objects.owned_by(user).get(pk=given["source"]),
            find_note_type(user, given["target"]),
        )
        if any(each.pk and (each.replaced_by_id or earlier_design_of(each)) for each in (source, target)):
            raise Conflict("One of the two note types is being changed. Try again when that has finished.")
        fields, templates = given["fields"], given["templates"]
        if len(fields) != len(target.fields) or any((each or 0) >= len(source.fields) for each in fields):
            raise InvalidInput(
                "mapping", f"Give one of the present fields, or none, for each field of {target}."
            )
        kept = [each for each in templates if each is not None]
        if len(set(kept)) < len(kept):
            raise InvalidInput("mapping", "A card can pass its progress on to only one card.")
        if target.kind == NoteKind.NORMAL and len(templates) != len(target.templates):
            raise InvalidInput(
                "mapping", f"Give one of the present cards, or none, for each card of {target}."
            )
        return cls(source, target, PreviousPositions(fields, templates))

    @property
    def new_ords(self) -> dict[int, int] | None:
        """Maps each card's number to its new one. It is None for a cloze type, where cards keep theirs."""
        return self.positions.new_ords if self.target.kind == NoteKind.NORMAL else None

    def notes_among(self, note_ids: Sequence[int]) -> QuerySet[Note]:
        return Note.objects.live().filter(id_in("pk", list(note_ids)), note_type=self.source)


class TypeChangePreview(NamedTuple):
    notes: int
    other_notes: int  # These have another note type, and stay as they are.
    cards_removed: int
    studied_cards_removed: int
    cards_added: int
    notes_without_question: int
    lost_text: dict[str, int]  # For each field that is left out, this counts the notes with text in it.
    example: dict[str, str]


def change_type(recorder: Recorder, card_ids: Sequence[int], mapping: TypeMapping) -> Change:
    with writing(recorder.user) as writer:
        target = saved_note_type(writer, mapping.target)
    designs = {each.pk: (each.fields, each.templates) for each in (mapping.source, target)}

    def work(writer: Writer, notes: list[Note]) -> int:
        if designs != {
            each.pk: (each.fields, each.templates) for each in NoteType.objects.filter(pk__in=designs)
        }:
            raise Conflict("One of the two note types was edited meanwhile, so the other notes were left.")
        contents = {note: Content(mapping.positions.moved_values(note.fields)) for note in notes}
        return move_to_type(recorder, writer, contents, target, mapping.new_ords)

    notes = Note.objects.live().filter(note_type=mapping.source).prefetch_related("note_type")
    count = recorder.in_chunks(notes, notes_of(card_ids), work)
    return recorder.finish(f"Changed %s to the note type “{target}”", count, "note")


def move_to_type(
    recorder: Recorder,
    writer: Writer,
    contents: Mapping[Note, Content],
    target: NoteType,
    new_ords: dict[int, int] | None,
) -> int:
    """Give the notes the note type and this content, and return their number."""
    notes = list(contents)
    recording, ordinals_before = NoteTypeRecording(notes), {note.pk: ordinals_of(note) for note in notes}
    for note, (fields, tags) in contents.items():
        note.note_type, note.modified_ms = target, max(recorder.now_ms, note.modified_ms + 1)
        set_content(note, fields, [note.tags] if tags is None else tags)
    writer.save_many(notes, [*CONTENT_FIELDS, "note_type_id", "modified_ms"])
    convert_cards(CardPlan(writer, recorder.now_ms), notes, ordinals_before, new_ords)
    recording.save(recorder.change)
    return len(notes)


def preview_type_change(user: User, card_ids: Sequence[int], mapping: TypeMapping) -> TypeChangePreview:
    note_ids, totals, lost_text, example = (
        notes_of(card_ids),
        Counter[str](),
        Counter[str](),
        dict[str, str](),
    )
    source_layout, layout, new_ords = mapping.source.layout, mapping.target.layout, mapping.new_ords
    deadline, notes = Deadline(_EXTRA_SECONDS_PER_NOTE * len(note_ids)), mapping.notes_among(note_ids)
    with within_search_limits(user, deadline):
        cards_of = defaultdict(list)
        for card in Card.objects.filter(id_in("note", note_ids)).only("note", "ord", "phase", "deleted_ms"):
            cards_of[card.note_id].append(card)
        for pk, fields, tags in notes.order_by("pk").values_list("pk", "fields", "tags"):
            deadline.check()
            values = mapping.positions.moved_values(fields)
            before, wanted = card_ordinals(source_layout, fields, tags), card_ordinals(layout, values, tags)
            removed, added = _card_changes(cards_of[pk], before, wanted, new_ords)
            studied = sum(card.phase != Phase.NEW for card in removed)
            totals.update(notes=1, removed=len(removed), studied=studied, added=added, empty=not wanted)
            named = enumerate(zip(source_layout.field_names, fields, strict=False))
            lost_text.update(
                name for index, (name, text) in named if text and index not in mapping.positions.fields
            )
            example = example or {
                name: searchable(text[:10_000])[:_EXAMPLE_LENGTH]
                for name, text in zip(layout.field_names, values, strict=True)
            }
    return TypeChangePreview(
        notes=totals["notes"],
        other_notes=len(note_ids) - totals["notes"],
        cards_removed=totals["removed"],
        studied_cards_removed=totals["studied"],
        cards_added=totals["added"],
        notes_without_question=totals["empty"],
        lost_text=dict(lost_text),
        example=example,
    )


def _card_changes(
    cards: list[Card], before: list[int], wanted: list[int], new_ords: dict[int, int] | None
) -> tuple[list[Card], int]:
    """Return the cards that a note would lose, and how many it would gain. The cards are renumbered."""
    removed = []
    if new_ords is not None:
        removed = [card for card in cards if card.ord not in new_ords and card.deleted_ms is None]
        cards, before = (
            [card for card in cards if card.ord in new_ords],
            [new_ords[n] for n in before if n in new_ords],
        )
        for card in cards:
            card.ord = new_ords[card.ord]
    changes = card_changes(cards, before, wanted)
    return removed + changes.hidden, len(changes.new_ords) + len(changes.restored)

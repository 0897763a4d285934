"""Converts notes and their cards from the earlier design of a note type to its new design."""

from collections import defaultdict
from collections.abc import Callable

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from collection.editing.cards_of_note import CardPlan
from collection.editing.designs import (
    NoteTypeChanges,
    PreviousPositions,
    apply_changes,
    may_change_cards,
    moves_fields,
)
from collection.editing.note_types import unsaved_copy
from core.basics.batches import batches
from core.collection_rules.cards import TEMPORARY_ORD_OFFSET, keep_as_history
from core.collection_rules.notes import CONTENT_FIELDS, set_content
from core.models import Card, Note, NoteType
from core.rendering.cards import card_ordinals
from core.vocabulary import NoteKind
from core.writes.writer import Writer

_NOTES_PER_QUERY = 100


def count_notes_left_without_cards(
    note_type: NoteType, design: NoteTypeChanges, on_step: Callable[[], None]
) -> int:
    """Return how many notes would lose all their cards with their templates, and would get no new card."""
    positions = apply_changes(changed := unsaved_copy(note_type), design)
    if note_type.kind != NoteKind.NORMAL or len(positions.new_ords) == len(note_type.templates):
        return 0
    cards = Card.objects.live().filter(note=OuterRef("pk"))
    notes = Note.objects.filter(Q(note_type=note_type) | Q(note_type__replaced_by=note_type))
    losing_all = notes.filter(Exists(cards), ~Exists(cards.filter(ord__in=positions.new_ords)))
    count, layout = 0, changed.layout
    for ids in batches(list(losing_all.values_list("pk", flat=True)), _NOTES_PER_QUERY):
        on_step()
        for fields, tags in Note.objects.filter(pk__in=ids).values_list("fields", "tags"):
            count += not card_ordinals(layout, positions.moved_values(fields), tags)
    return count


def convert_notes(plan: CardPlan, notes: list[Note], earlier: NoteType, note_type: NoteType) -> None:
    """Move the notes from `earlier` to `note_type`. Their cards keep their progress."""
    positions = PreviousPositions(**earlier.previous_positions or {})
    layout, columns = earlier.layout, ["note_type_id"]
    changes_cards = may_change_cards(earlier, note_type, positions)
    ordinals = {note.pk: card_ordinals(layout, note.fields, note.tags) for note in notes if changes_cards}

    for note in notes:
        note.note_type = note_type
    if moves_fields(earlier, note_type, positions):
        columns += [*CONTENT_FIELDS, "modified_ms"]
        for note in notes:
            set_content(note, positions.moved_values(note.fields), [note.tags])
            note.modified_ms = max(note_type.modified_ms, note.modified_ms + 1)
    plan.writer.save_many(notes, columns)
    if changes_cards:
        convert_cards(
            plan, notes, ordinals, positions.new_ords if note_type.kind == NoteKind.NORMAL else None
        )


def convert_cards(
    plan: CardPlan, notes: list[Note], ordinals_before: dict[int, list[int]], new_ords: dict[int, int] | None
) -> None:
    """Fit the cards to their converted notes.

    `new_ords` is None for a cloze type, whose cards are numbered by their deletions.
    """
    writer, cards = plan.writer, Card.objects.filter(note__in=notes)
    siblings = {
        card.note_id: card for card in cards.live().only("note", "deck", "new_position").order_by("-ord")
    }
    if new_ords is not None:
        move_cards_to_templates(writer, cards, new_ords)
    cards_of: dict[int | None, list[Card]] = defaultdict(list)
    for card in cards.only("note", "deck", "ord", "deleted_ms"):
        cards_of[card.note_id].append(card)

    for note in notes:
        ordinals = ordinals_before[note.pk]
        if new_ords is not None:
            ordinals = [new_ords[ord] for ord in ordinals if ord in new_ords]
        if note.pk in siblings:
            plan.update(note, cards_of[note.pk], ordinals, siblings[note.pk])
    for card in plan.hidden:
        card.deleted_ms = plan.now_ms
    for card in plan.restored:
        card.deleted_ms, card.deck_id = None, plan.deck_id_for_restored(card)
    writer.save_many([*plan.hidden, *plan.restored], ["deleted_ms", "deck_id"])
    plan.create_cards()


def move_cards_to_templates(writer: Writer, cards: QuerySet[Card], new_ords: dict[int, int]) -> None:
    """Give the cards the new positions of their templates. A card whose template is gone becomes history."""
    keep_as_history(writer, cards.exclude(ord__in=new_ords))
    moved = {old: new for old, new in new_ords.items() if old != new}
    writer.update(cards.filter(ord__in=moved), ord=F("ord") + TEMPORARY_ORD_OFFSET)
    for old, new in moved.items():
        writer.update(cards.filter(ord=old + TEMPORARY_ORD_OFFSET), ord=new)

"""Creates, changes and deletes note types. Their notes and cards are updated in the same transaction."""

from collections import defaultdict
from copy import deepcopy

from django.db.models import F, QuerySet

from collection.editing.cards_of_note import CardPlan
from collection.editing.designs import NoteTypeChanges, PreviousPositions, apply_changes
from core.basics.errors import Conflict, InvalidInput
from core.collection_rules.cards import keep_as_history
from core.collection_rules.notes import CONTENT_FIELDS, set_content
from core.models import Card, NoteType, User
from core.models.base import new_source_id
from core.rendering.cards import card_ordinals
from core.rendering.layout import Layout
from core.text.plain import counted
from core.vocabulary import NoteKind
from core.writes.writer import Writer, writing

_DESIGN_FIELDS = ("name", "fields", "templates", "css", "sort_field", "modified_ms")
# This is added to each card's `ord` while templates are reordered, because two cards of a note must never
# have the same `ord`.
_TEMPORARY_ORD_OFFSET = 10_000


def create_note_type(user: User, like: NoteType, design: NoteTypeChanges, *, now_ms: int) -> NoteType:
    note_type = deepcopy(like)
    note_type.pk, note_type.imported_by = None, None
    note_type.source_id, note_type.modified_ms = new_source_id(), now_ms
    apply_changes(note_type, design)
    with writing(user) as writer:
        return writer.create(note_type)


def change_note_type(
    user: User, pk: int, design: NoteTypeChanges, *, version: int | None, now_ms: int
) -> NoteType:
    with writing(user) as writer:
        note_type = NoteType.objects.owned_by(user).get(pk=pk)
        if version not in (None, note_type.modified_ms):
            raise Conflict("Another tab or device has changed this note type since you opened it.")
        before, sort_field = note_type.layout, note_type.sort_field
        origins = apply_changes(note_type, design)
        note_type.modified_ms = max(now_ms, note_type.modified_ms + 1)
        writer.save(note_type, _DESIGN_FIELDS)
        fields_moved = (
            origins.fields != list(range(len(before.field_names))) or sort_field != note_type.sort_field
        )
        templates_moved = origins.templates != list(range(len(before.templates)))
        if fields_moved or templates_moved or _questions(before) != _questions(note_type.layout):
            _update_notes(CardPlan(writer, now_ms), note_type, before, origins, fields_moved=fields_moved)
        return note_type


def delete_note_type(user: User, pk: int) -> None:
    with writing(user) as writer:
        note_type = NoteType.objects.owned_by(user).get(pk=pk)
        if count := note_type.notes.count():
            raise Conflict(f"This note type has {counted(count, 'note')}, counting any recently deleted.")
        writer.delete(NoteType.objects.filter(pk=pk))


def _questions(layout: Layout) -> list[str]:
    return [template.question for template in layout.templates]


def _update_notes(
    plan: CardPlan, note_type: NoteType, before: Layout, origins: PreviousPositions, *, fields_moved: bool
) -> None:
    cards, is_cloze = Card.objects.filter(note__note_type=note_type), note_type.kind != NoteKind.NORMAL
    siblings = {
        card.note_id: card for card in cards.live().only("note", "deck", "new_position").order_by("-ord")
    }
    new_ords = {old: new for new, old in enumerate(origins.templates) if old is not None}
    if not is_cloze and origins.templates != list(range(len(before.templates))):
        _move_cards(plan.writer, cards, new_ords)
    cards_of: dict[int | None, list[Card]] = defaultdict(list)
    for card in cards.select_related("deck"):
        cards_of[card.note_id].append(card)
    notes = list(note_type.notes.all())
    for note in notes:
        ordinals = card_ordinals(before, note.fields, note.tags)
        if fields_moved:
            old_values = dict[int | None, str](enumerate(note.fields))
            set_content(note, [old_values.get(old, "") for old in origins.fields], [note.tags])
            note.modified_ms = note_type.modified_ms
        if note.pk in siblings:
            ordinals = ordinals if is_cloze else [new_ords[ord] for ord in ordinals if ord in new_ords]
            plan.update(note, cards_of[note.pk], ordinals, siblings[note.pk])
    if fields_moved:
        plan.writer.save_many(notes, (*CONTENT_FIELDS, "modified_ms"))
    for card in plan.hidden:
        card.deleted_ms = plan.now_ms
    for card in plan.restored:
        card.deleted_ms, card.deck_id = None, plan.deck_id_for_restored(card)
    plan.writer.save_many([*plan.hidden, *plan.restored], ["deleted_ms", "deck_id"])
    plan.create_cards()
    if cardless := siblings.keys() - set(cards.live().values_list("note", flat=True)):
        raise InvalidInput("templates", f"That would leave {counted(len(cardless), 'note')} without a card.")


def _move_cards(writer: Writer, cards: QuerySet[Card], new_ords: dict[int, int]) -> None:
    keep_as_history(writer, cards.exclude(ord__in=new_ords))
    writer.update(cards, ord=F("ord") + _TEMPORARY_ORD_OFFSET)
    for old, new in new_ords.items():
        writer.update(cards.filter(ord=old + _TEMPORARY_ORD_OFFSET), ord=new)

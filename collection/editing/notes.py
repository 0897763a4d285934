"""Adds and edits notes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from django.db.models import F, Q

from collection.editing.cards_of_note import CardPlan, ordinals_of
from collection.editing.stock import save_built_in
from core.basics.errors import Conflict, InvalidInput
from core.collection_rules.notes import CONTENT_FIELDS, first_field_hash, new_guid, searchable, set_content
from core.collection_rules.source_ids import create_with_source_ids
from core.models import Card, Change, Deck, Note, NoteType, User
from core.rendering.cards import card_ordinals
from core.rendering.cloze import number_problem, numbers_in
from core.text.characters import normalized
from core.undo.recording import Recorder
from core.vocabulary import NoteKind
from core.writes.writer import Writer, writing

MAX_FIELD_LENGTH = 5_000_000


@dataclass(frozen=True)
class Edit:
    """The requested changes to a note. Fields that are not listed keep exactly the HTML that they have."""

    fields: Mapping[str, str] = field(default_factory=dict)
    tags: Sequence[str] | None = None
    # These are the values that the editor loaded. The edit is rejected if the stored values have changed
    # since.
    fields_were: Mapping[str, str] = field(default_factory=dict)
    tags_were: Sequence[str] | None = None


class Content(NamedTuple):
    fields: Sequence[str]
    tags: Sequence[str] | None = None  # If this is None, the tags stay as they are.


def add_note(
    user: User,
    deck: Deck,
    note_type: NoteType,
    fields: Mapping[str, str],
    tags: Iterable[str],
    *,
    now_ms: int,
    key: UUID | None = None,
) -> Note:
    """Add a note and its cards. The key becomes its guid, so a repeated request returns the same note."""
    with writing(user) as writer:
        if key and (added := Note.objects.owned_by(user).filter(guid=key.hex).first()):
            return added
        note = new_note(saved_note_type(writer, note_type), fields, tags, now_ms)
        note.guid = key.hex if key else note.guid
        insert_notes(writer, [(note, Deck.objects.live().get(pk=deck.pk))], now_ms)
    return note


def saved_note_type(writer: Writer, note_type: NoteType) -> NoteType:
    """Return the note type as it is now. A built-in type is saved first."""
    note_type = note_type if note_type.pk else save_built_in(writer, note_type)
    note_type.refresh_from_db()
    return note_type


def new_note(note_type: NoteType, fields: Mapping[str, str], tags: Iterable[str], now_ms: int) -> Note:
    """Return an unsaved note. Raise InvalidInput if it would make no card."""
    note = Note(
        owner_id=note_type.owner_id,
        note_type=note_type,
        guid=new_guid(),
        created_ms=now_ms,
        modified_ms=now_ms,
    )
    set_content(note, field_values(note_type, fields), tags)
    _check_cloze_numbers(note_type, note.fields)
    if not ordinals_of(note):
        raise InvalidInput("fields", no_card_message(note_type))
    return note


def insert_notes(writer: Writer, notes: Sequence[tuple[Note, Deck]], now_ms: int) -> None:
    """Save new notes, and make their cards in the given decks."""
    create_with_source_ids(writer, [note for note, _ in notes], now_ms)
    plan = CardPlan(writer, now_ms)
    for note, deck in notes:
        plan.add(note, deck)
    plan.create_cards()


def edit_note(user: User, note_id: int, edit: Edit, *, now_ms: int) -> Change:
    with writing(user) as writer:
        note = Note.objects.owned_by(user).live().select_related("note_type").get(pk=note_id)
        content = Content(field_values(note.note_type, edit.fields, note.fields), edit.tags)
        _check_no_concurrent_edit(note, edit)
        check_content(note, content)
        recorder = Recorder(user, now_ms)
        return recorder.finish("Edited %s", rewrite_notes(recorder, writer, {note: content}), "note")


def check_content(note: Note, content: Content) -> None:
    """Raise InvalidInput if the stored note must not get this content."""
    _check_cloze_numbers(note.note_type, [value for value in content.fields if value not in note.fields])
    tags = note.tags if content.tags is None else " ".join(content.tags)
    if not card_ordinals(note.note_type.layout, content.fields, tags) and ordinals_of(note):
        raise InvalidInput("fields", no_card_message(note.note_type))


def rewrite_notes(recorder: Recorder, writer: Writer, contents: Mapping[Note, Content]) -> int:
    """Give the notes their new content, update their cards, and return how many notes changed."""

    def rule(note: Note) -> None:
        before, (fields, tags) = (note.fields, note.tags), contents[note]
        set_content(note, fields, [note.tags] if tags is None else tags)
        if (note.fields, note.tags) != before:
            note.modified_ms = max(recorder.now_ms, note.modified_ms + 1)

    ordinals_before = {note: ordinals_of(note) for note in contents}
    count = recorder.rewrite(writer, contents, (*CONTENT_FIELDS, "modified_ms"), rule)
    cards_of: dict[int | None, list[Card]] = defaultdict(list)
    for card in Card.objects.filter(note__in=list(contents)).order_by(
        F("deleted_ms").asc(nulls_first=True), "ord"
    ):
        cards_of[card.note_id].append(card)
    plan = CardPlan(writer, recorder.now_ms)
    for note in contents:
        if cards := cards_of[note.pk]:
            plan.update(note, cards, ordinals_before[note], sibling=cards[0])
    _apply_card_plan(plan, recorder)
    return count


def _apply_card_plan(plan: CardPlan, recorder: Recorder) -> None:
    def show(card: Card) -> None:
        card.deleted_ms, card.deck_id = None, plan.deck_id_for_restored(card)

    made = plan.create_cards()
    for card in made:
        card.deleted_ms = plan.now_ms  # The new card is recorded as hidden before, so that undo hides it.
    recorder.assign(plan.writer, plan.hidden, deleted_ms=plan.now_ms)
    recorder.rewrite(plan.writer, [*made, *plan.restored], ["deleted_ms", "deck_id"], show)


def _check_cloze_numbers(note_type: NoteType, values: Sequence[str]) -> None:
    if note_type.kind != NoteKind.NORMAL and (problem := number_problem(values)):
        raise InvalidInput("fields", problem)


def _check_no_concurrent_edit(note: Note, edit: Edit) -> None:
    current = dict(zip(note.note_type.field_names, note.fields, strict=False))
    changed = [
        f"“{name}”"
        for name, was in edit.fields_were.items()
        if current.get(name, "") not in (was, edit.fields.get(name))
    ]
    if edit.tags_were is not None and set(edit.tags_were) != set(note.tags.split()):
        changed.append("the tags")
    if changed:
        raise Conflict(
            f"Another tab or device has changed {' and '.join(changed)} since you opened this note."
        )


def field_values(note_type: NoteType, fields: Mapping[str, str], others: Sequence[str] = ()) -> list[str]:
    """Return the values of all the note type's fields in order.

    A field that is missing from `fields` takes its value from the same position in `others`, or is empty.
    """
    names = note_type.field_names
    if unknown := [name for name in fields if name not in names]:
        raise InvalidInput("fields", f"{note_type} has no field “{unknown[0]}”. It has: {', '.join(names)}.")
    if any(len(value) > MAX_FIELD_LENGTH for value in fields.values()):
        raise InvalidInput("fields", f"A field can have {MAX_FIELD_LENGTH:,} characters at most.")
    # 0x1F separates the fields in Anki's files.
    given = {name: normalized(value).replace("\x1f", "") for name, value in fields.items()}
    values = dict(zip(names, others, strict=False)) | given
    return [values.get(name, "") for name in names]


def duplicates_of(note: Note) -> list[int]:
    """Return the ids of up to 20 other notes that have the same note type and first field."""
    if note.note_type.pk is None or not (text := searchable(note.fields[0])):
        return []
    type_id = note.note_type.replaced_by_id or note.note_type.pk
    same_type = Q(note_type=type_id) | Q(note_type__replaced_by=type_id)
    notes = Note.objects.owned_by(note.owner).live().filter(same_type).exclude(pk=note.pk)
    return list(notes.filter(first_field_hash=first_field_hash(text)).values_list("pk", flat=True)[:20])


def warning_about(note: Note) -> str | None:
    if note.note_type.kind != NoteKind.NORMAL and (problem := number_problem(note.fields)):
        return problem
    if not ordinals_of(note):
        return no_card_message(note.note_type)
    if note.note_type.kind == NoteKind.NORMAL and any(map(numbers_in, note.fields)):
        return f"{note.note_type} cannot hide gaps in a text. Choose the note type Cloze for that."
    return None


def no_card_message(note_type: NoteType) -> str:
    if note_type.kind == NoteKind.NORMAL:
        return f"The front of the card would be empty. Fill in {note_type.field_names[0]}."
    if note_type.kind == NoteKind.OCCLUSION:
        return "Choose a picture, and draw a mask over each part that you want to hide."
    return "A cloze note needs a gap to fill in. Mark the words to hide like this: {{c1::Paris}}."

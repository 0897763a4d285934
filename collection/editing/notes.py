"""Adds and edits single notes, for the note editor and the API."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import F, Q

from collection.editing.cards_of_note import CardPlan, ordinals_of
from collection.editing.stock import save_built_in
from core.basics.errors import Conflict, InvalidInput
from core.collection_rules.notes import CONTENT_FIELDS, first_field_hash, new_guid, searchable, set_content
from core.collection_rules.source_ids import next_source_id
from core.models import Card, Change, Deck, Note, NoteType, User
from core.rendering.cloze import number_problem, numbers_in
from core.text.characters import normalized
from core.undo.recording import Recorder
from core.vocabulary import NoteKind
from core.writes.writer import writing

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
        if note_type.pk is None:
            note_type = save_built_in(writer, note_type)
        note_type.refresh_from_db()
        guid = key.hex if key else new_guid()
        note = Note(owner=user, note_type=note_type, guid=guid, created_ms=now_ms, modified_ms=now_ms)
        set_content(note, field_values(note_type, fields), tags)
        _check_cloze_numbers(note_type, note.fields)
        if not ordinals_of(note):
            raise InvalidInput("fields", no_card_message(note_type))
        note.source_id = next_source_id(writer, Note, now_ms)
        writer.create(note)
        plan = CardPlan(writer, now_ms)
        plan.add(note, Deck.objects.live().get(pk=deck.pk))
        plan.create_cards()
    return note


def edit_note(user: User, note_id: int, edit: Edit, *, now_ms: int) -> Change:
    with writing(user) as writer:
        note = Note.objects.owned_by(user).live().select_related("note_type").get(pk=note_id)
        values, ordinals_before = field_values(note.note_type, edit.fields, note.fields), ordinals_of(note)
        _check_no_concurrent_edit(note, edit)
        _check_cloze_numbers(note.note_type, [value for value in values if value not in note.fields])

        def rule(note: Note) -> None:
            content_before = note.fields, note.tags
            set_content(note, values, [note.tags] if edit.tags is None else edit.tags)
            if (note.fields, note.tags) != content_before:
                note.modified_ms = max(now_ms, note.modified_ms + 1)

        recorder = Recorder(user, now_ms)
        count = recorder.rewrite(writer, [note], (*CONTENT_FIELDS, "modified_ms"), rule)
        if ordinals_before and not ordinals_of(note):
            raise InvalidInput("fields", no_card_message(note.note_type))
        plan = CardPlan(writer, now_ms)
        cards = list(note.cards.order_by(F("deleted_ms").asc(nulls_first=True), "ord"))
        if cards:
            plan.update(note, cards, ordinals_before, sibling=cards[0])
        _apply_card_plan(plan, recorder)
        return recorder.finish("Edited %s", count, "note")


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
    return "A cloze note needs a gap to fill in. Mark the words to hide like this: {{c1::Paris}}."

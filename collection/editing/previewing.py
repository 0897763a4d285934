"""Renders a preview of a note's cards without saving anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Max

from collection.editing.cards_of_note import ordinals_of
from collection.editing.designs import NoteTypeChanges, apply_changes
from collection.editing.notes import duplicates_of, field_values, warning_about
from collection.editing.rich_text import rich_text
from core.collection_rules.notes import set_content
from core.models import Note
from core.rendering.cards import CardDetails, render_card
from core.rendering.length_limit import MAX_CARD_LIST_LENGTH
from core.vocabulary import NoteKind

_MAX_CARDS = 50


class PreviewCard(NamedTuple):
    ord: int
    name: str
    question: str
    answer: str


@dataclass(frozen=True)
class Preview:
    cards: list[PreviewCard]
    css: str
    warning: str | None
    duplicates: list[int]
    rich: dict[str, str | None]
    highest_number: int


def preview(
    note: Note, fields: Mapping[str, str], tags: Sequence[str] | None, design: NoteTypeChanges | None
) -> Preview:
    """Render the cards that `note`, which may be unsaved, would have with these fields and tags.

    If `design` is given, it is applied first, every template is rendered, and each empty field shows its name
    as a placeholder.
    """
    note_type = note.note_type
    values = field_values(note_type, fields, note.fields or ())
    is_cloze = note_type.kind != NoteKind.NORMAL
    if design:
        values = apply_changes(note_type, design).moved_values(values)
        cloze_placeholder = [f"{{{{c1::{note_type.field_names[0]}}}}}"] * (is_cloze and not any(values))
        placeholders = cloze_placeholder + [
            f"({name})" for name in note_type.field_names[len(cloze_placeholder) :]
        ]
        values = [value or placeholder for value, placeholder in zip(values, placeholders, strict=True)]
    set_content(note, values, [note.tags] if tags is None else tags)
    layout, cards, length = note_type.layout, list[PreviewCard](), 0
    for ord in range(len(layout.templates)) if design and not is_cloze else ordinals_of(note)[:_MAX_CARDS]:
        sides = render_card(layout, values, CardDetails(ord, note.tags))
        length += max(sum(map(len, values)), len(sides.question) + len(sides.answer))
        if cards and length > MAX_CARD_LIST_LENGTH:
            break
        cards.append(PreviewCard(ord, layout.card_name(ord), sides.question, sides.answer))
    rich = dict(zip(layout.field_names, map(rich_text, values), strict=True))
    highest_ord = (
        note.cards.aggregate(highest=Max("ord", default=-1))["highest"] if note.pk and is_cloze else -1
    )
    return Preview(cards, note_type.css, warning_about(note), duplicates_of(note), rich, highest_ord + 1)

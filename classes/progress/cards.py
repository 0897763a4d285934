"""Adds up the answers to each shared card, and renders shared cards as the teacher published them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classes.models import Share, SharedCard, SharedNoteType, StoredProgress
from classes.progress.counting import answers_by_card
from classes.publishing.preview import deck_names
from core.collection_rules.notes import searchable
from core.models import Note, NoteType
from core.rendering.cards import CardDetails, render_card
from core.text.plain import plain_line

# A card counts as if it had this many more right answers, so that one wrong answer does not put it first.
_BENEFIT_OF_THE_DOUBT = 5
_LONGEST_TEXT = 140


class CardTotals(NamedTuple):
    answers: int = 0
    forgotten: int = 0
    pupils_who_forgot: int = 0


class ShownCard(NamedTuple):
    pk: int
    question: str  # This is plain text.
    deck: str
    teachers_note: int | None  # This is None if the teacher has deleted the note.
    has_unpublished_edit: bool
    for_frame: dict[str, str | int]


def card_totals(progress: Sequence[StoredProgress]) -> dict[int, CardTotals]:
    rows = answers_by_card(progress)
    ids, places = np.unique(rows[:, 0], return_inverse=True)
    columns = (
        np.bincount(places, weights).astype(int).tolist()
        for weights in (rows[:, 1], rows[:, 2], rows[:, 2] > 0)
    )
    return dict(zip(ids.tolist(), map(CardTotals._make, zip(*columns, strict=True)), strict=True))


def most_forgotten(
    shares: Sequence[Share], progress: Sequence[StoredProgress], card_ids: Sequence[int], count: int
) -> list[tuple[ShownCard, CardTotals]]:
    totals = card_totals(progress)
    forgotten = [pk for pk in card_ids if pk in totals and totals[pk].forgotten]
    forgotten.sort(key=lambda pk: (-totals[pk].forgotten / (totals[pk].answers + _BENEFIT_OF_THE_DOUBT), pk))
    shown = shown_cards(shares, forgotten[:count])
    return [(shown[pk], totals[pk]) for pk in forgotten[:count] if pk in shown]


def shown_cards(shares: Sequence[Share], card_ids: Sequence[int]) -> dict[int, ShownCard]:
    """Render cards of these shares, which must all have the same teacher."""
    if not (cards := list(SharedCard.objects.filter(pk__in=card_ids).select_related("note"))):
        return {}
    designs = {
        (each.share_id, each.origin): each.design for each in SharedNoteType.objects.filter(share__in=shares)
    }
    notes = Note.objects.owned_by(shares[0].live_teacher).live().only("guid", "fields")
    teachers_notes = {note.guid: note for note in notes.filter(guid__in=[card.note.guid for card in cards])}
    names = {share.pk: deck_names(share.decks) for share in shares}
    shown = {}
    for card in cards:
        note, note_type = card.note, NoteType(**designs[card.note.share_id, card.note.type_origin])
        deck = names[note.share_id].get(card.deck_origin, "")
        sides = render_card(note_type.layout, note.fields, CardDetails(card.ord, note.tags, deck))
        for_frame: dict[str, str | int] = {
            "ord": card.ord,
            "question": sides.question,
            "answer": sides.answer,
            "css": note_type.css,
        }
        own = teachers_notes.get(note.guid)
        is_edited = own is not None and own.fields != note.fields
        shown[card.pk] = ShownCard(
            card.pk, _short(sides.question), deck, own.pk if own else None, is_edited, for_frame
        )
    return shown


def _short(markup: str) -> str:
    text = plain_line(markup) or searchable(markup)
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"

"""Finds the notes that have the same text in a field."""

from collections import defaultdict
from typing import NamedTuple

from core.collection_rules.notes import searchable
from core.models import Note, NoteType, User
from core.search.limits import Deadline
from core.search.query import within_search_limits
from core.text.plain import fold
from scheduling.card_state.searching import find_cards

_SHOWN_LENGTH = 100


class Duplicates(NamedTuple):
    field_index: int  # This is the field's position in the first of the notes.
    note_ids: list[int]  # The oldest note comes first.


def find_duplicates(user: User, field: str, search: str, now_ms: int) -> list[Duplicates]:
    """Compare the named field, or else each note's first field, ignoring formatting and case."""
    positions = {
        note_type.pk: names.index(fold(field)) if field else 0
        for note_type in NoteType.objects.owned_by(user)
        if fold(field) in ("", *(names := list(map(fold, note_type.field_names))))
    }
    notes = Note.objects.owned_by(user).live().filter(note_type__in=positions).order_by("pk")
    if search.strip():
        notes = notes.filter(pk__in=find_cards(user, search, now_ms).values("note"))
    groups: dict[str, list[tuple[int, int]]] = defaultdict(list)
    with within_search_limits(user, Deadline(), search):
        for pk, note_type, folded in notes.values_list("pk", "note_type", "folded_text"):
            if text := "".join(folded.split("\x1f")[1:][positions[note_type] : positions[note_type] + 1]):
                groups[text].append((positions[note_type], pk))
    return [Duplicates(group[0][0], [pk for _, pk in group]) for group in groups.values() if len(group) > 1]


def texts_of(groups: list[Duplicates]) -> list[str]:
    """Return the start of the text that the notes of each group share, as the first of them spells it."""
    fields = dict(
        Note.objects.filter(pk__in=[each.note_ids[0] for each in groups]).values_list("pk", "fields")
    )
    return [searchable(fields[ids[0]][index][:10_000])[:_SHOWN_LENGTH] for index, ids in groups]

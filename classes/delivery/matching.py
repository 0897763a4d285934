"""Finds the notes that a pupil already has of a shared deck, so that they get no doubles."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from classes.delivery.context import Delivery
from classes.delivery.edition import PublishedNote
from classes.models import CardLink, SharedNote
from collection.importing.note_plans import TABLE, unused_guid
from core.models import Card, Note


class Matches(NamedTuple):
    """Both mappings are keyed by the id of the shared note."""

    notes: dict[int, Note]
    guids: dict[int, str]  # A note that the pupil lacks gets this guid.


def match_notes(
    delivery: Delivery, shared: Sequence[PublishedNote], links: Mapping[int, CardLink]
) -> Matches:
    own = Note.objects.owned_by(delivery.writer.user)
    cards = Card.objects.filter(pk__in=[link.card_id for link in links.values()], note__isnull=False)
    note_of_card = dict(cards.values_list("pk", "note"))
    linked = {
        each.row.pk: note_of_card[link.card_id]
        for each in shared
        for card in each.cards
        if (link := links.get(card.pk)) and link.card_id in note_of_card
    }
    by_id = Note.objects.in_bulk(linked.values())
    matches = Matches({pk: by_id[note_id] for pk, note_id in linked.items()}, {})
    if not (others := [each.row for each in shared if each.row.pk not in linked and not each.row.is_removed]):
        return matches
    same_guid = delivery.lookups.guids.notes_with([row.guid for row in others])
    # Each import of a table makes up its own guids, so such notes are recognised by their text.
    same_text = own.live().filter(
        first_field_hash__in=[row.first_field_hash for row in others], last_imported__has_key=TABLE
    )
    from_tables = {
        note.folded_text: note
        for note in same_text
        if delivery.edition.base_key not in (note.last_imported or {})
    }
    for row in others:
        if note := next((each for each in same_guid[row.guid] if _is_same(delivery, each, row)), None):
            matches.notes[row.pk] = note
            continue
        matches.guids[row.pk] = (
            unused_guid(row.guid, same_guid[row.guid]) if same_guid[row.guid] else row.guid
        )
        if (note := from_tables.pop(row.folded_text, None)) and note.guid not in same_guid:
            matches.notes[row.pk] = note
    return matches


def _is_same(delivery: Delivery, note: Note, row: SharedNote) -> bool:
    """An equal guid is not enough, because unrelated decks have copied their guids from the same examples."""
    own, shared = delivery.types.own_type(note.note_type_id), delivery.edition.types[row.type_origin]
    return (
        delivery.edition.base_key in (note.last_imported or {})
        or note.first_field_hash == row.first_field_hash
        or own.source_id == shared.source_id
        or (own.name, own.field_names) == (str(shared), [field["name"] for field in shared.design["fields"]])
    )

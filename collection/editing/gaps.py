"""Makes a cloze note from words that the learner has selected on a reading card."""

import hashlib
import html
import re
from itertools import takewhile
from operator import eq

from collection.editing.bulk import graded_subdeck
from collection.editing.notes import insert_notes, new_note, saved_note_type
from collection.editing.stock import find_note_type
from collection.formats.highlights.records import FIELDS as HIGHLIGHT_FIELDS
from core.basics.errors import Conflict, InvalidInput
from core.collection_rules.merging_types import original_names
from core.models import Card, Change, DeletedHighlight, Note, User
from core.rendering.cloze import without_marks, write_deletion
from core.text.characters import normalized
from core.text.plain import plain_line, plain_lines
from core.undo.recording import Recorder
from core.writes.writer import writing

MAX_SELECTED = 1000
_MAX_PASSAGE = 50_000


def add_gap(user: User, card_id: int, selected: str, preceding: str, *, now_ms: int) -> Change:
    """Add a note that hides the selected words of the card's text, and names the card's source.

    If the words occur several times, `preceding` is the text before the place that is meant.
    """
    with writing(user) as writer:
        card = Card.objects.owned_by(user).live().get(pk=card_id)
        if not card.live_deck.is_reading:
            raise Conflict("This card is not in a reading deck.")
        text = _with_gap(card.live_note, selected, preceding)
        guid = "gap:" + hashlib.sha256(f"{card.live_note.guid} {text}".encode()).hexdigest()[:24]
        if (earlier := Note.objects.owned_by(user).filter(guid=guid).first()) and earlier.deleted_ms is None:
            raise Conflict("You already have a card for these words.")
        cloze = find_note_type(user, "Cloze", ["Text", "Extra"])
        fields = {"Text": text, "Extra": _source_of(card)}
        note = new_note(saved_note_type(writer, cloze), fields, card.live_note.tags.split(), now_ms)
        note.guid = note.guid if earlier else guid
        insert_notes(writer, [(note, graded_subdeck(writer, card.live_deck))], now_ms)
        recorder = Recorder(user, now_ms)
        recorder.record_added([note])
        return recorder.finish(f"Added %s that asks for “{' '.join(selected.split())[:60]}”", 1)


def _with_gap(note: Note, selected: str, preceding: str) -> str:
    # A browser's selection has other white space than the field.
    words = re.compile(r"\s+".join(map(re.escape, normalized(selected).split())))
    source = _source_fields(note)
    names = original_names(note.note_type.fields)
    passages = (
        plain_lines(field[:_MAX_PASSAGE])
        for name, field in zip(names, note.fields, strict=False)
        if name not in source
    )
    before = "".join(normalized(preceding).split())

    def agreement(place: re.Match[str]) -> int:
        """Count the characters just before the place that are those before the selection."""
        own = "".join(place.string[max(0, place.start() - 2 * len(preceding)) : place.start()].split())
        return sum(takewhile(bool, map(eq, reversed(before), reversed(own))))

    places = [place for passage in passages for place in words.finditer(passage)]
    if not (found := max(places, key=agreement, default=None)):
        raise InvalidInput("text", "Select some words from the card’s main text.")
    start, hidden, end = (
        without_marks(html.escape(part, quote=False)).replace("\n", "<br>")
        for part in (found.string[: found.start()], found[0], found.string[found.end() :])
    )
    return start + write_deletion("1", hidden) + end


def _source_fields(note: Note) -> tuple[str, ...]:
    """Return the names of the fields that say where a highlight is from. Other notes have none."""
    return HIGHLIGHT_FIELDS[2:] if note.guid.startswith(DeletedHighlight.GUID_PREFIX) else ()


def _source_of(card: Card) -> str:
    note = card.live_note
    fields = dict(zip(original_names(note.note_type.fields), note.fields, strict=False))
    parts = [plain_line(fields.get(name, "")) for name in _source_fields(note)]
    return html.escape(
        f"From {' · '.join(filter(None, parts)) or ' › '.join(card.live_deck.path)}", quote=False
    )

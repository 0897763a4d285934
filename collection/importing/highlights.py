"""Converts highlights to note records in a reading deck for each book."""

import html
import re
from collections.abc import Sequence

from collection.editing.stock import CSS
from collection.formats.highlights.records import FIELDS, Book, Highlight, collapsed, keys_of
from collection.formats.options import ImportOptions
from collection.formats.records import BadFile, DeckRecord, NoteRecord, NoteTypeRecord, Source, TableRules
from collection.formats.warnings import Warnings
from collection.importing.note_plans import TABLE
from core.basics.batches import batches
from core.collection_rules.merging import field_digest
from core.collection_rules.notes import clean_tags
from core.models import Card, Deck, DeletedHighlight, Import, Note, User
from core.text.characters import normalized
from core.text.plain import fold
from core.vocabulary import NoteKind

PARENT_DECK = "Highlights"
_MAX_TITLE_LENGTH = 200
_QUESTION = '<div dir="auto">{{Highlight}}</div>'
_ANSWER = """\
{{FrontSide}}
{{#Note}}<div class="extra note" dir="auto">{{Note}}</div>{{/Note}}
<div class="extra" dir="auto">
  <cite>{{Book}}</cite>{{#Author}} · {{Author}}{{/Author}}{{#Location}} · {{Location}}{{/Location}}
</div>"""
_STYLE = """\
.card { max-width: 36em; margin: 0 auto; font-size: 20px; text-align: start; }
.note { padding-inline-start: 0.75em; border-inline-start: 3px solid #8888; }
"""
_NOTE_TYPE = NoteTypeRecord(
    source_id=1_700_000_000_101,  # By this id, later imports find the note type even if it was edited.
    name="Highlight",
    kind=NoteKind.NORMAL,
    fields=[{"name": name} for name in FIELDS],
    templates=[{"name": "Highlight", "question": _QUESTION, "answer": _ANSWER}],
    css=CSS + _STYLE,
)


def highlights_source(
    entry: Import, highlights: list[Highlight], options: ImportOptions, warnings: Warnings
) -> Source:
    if not highlights:
        raise BadFile(" ".join(["This file has no highlights to import.", *warnings.lines()]))
    user, created_ms = entry.owner, int(entry.created_at.timestamp() * 1000)
    guids = [[DeletedHighlight.GUID_PREFIX + key for key in keys] for keys in keys_of(highlights)]
    stored = _stored_notes(user, [guid for each in guids for guid in each])
    gone = set(DeletedHighlight.objects.owned_by(user).values_list("guid", flat=True))
    own_notes = [next((stored[guid] for guid in each if guid in stored), None) for each in guids]
    decks = _deck_names(user, highlights, own_notes, options.deck or PARENT_DECK)

    records, needed_decks = [], set()
    for highlight, own, its_guids in zip(highlights, own_notes, guids, strict=True):
        is_live = own is not None and own.deleted_ms is None
        if not is_live and (own or not gone.isdisjoint(its_guids)) and not options.with_deleted:
            warnings.count("Highlights that you have deleted here, left out", highlight.text)
            continue
        if is_live and _is_outdated(highlight, own):
            continue
        deck = decks[highlight.book.key]
        needed_decks |= set() if is_live else {deck}
        guid, tags = own.guid if own else its_guids[0], clean_tags(highlight.tags)
        records.append(
            NoteRecord(
                guid,
                int(not highlight.notes),
                _fields(highlight),
                tags,
                [],
                created_ms,
                created_ms,
                deck,
                origin=_version(highlight.text),
            )
        )
    parents = {options.deck or PARENT_DECK} & {name.rpartition("::")[0] for name in needed_decks}
    all_fields = set(range(len(FIELDS)))
    return Source(
        # A highlight without a note has the second, so that an older file removes no note.
        note_types=[_NOTE_TYPE, _NOTE_TYPE],
        decks=[DeckRecord(name, mode=Deck.Mode.READING) for name in sorted(parents | needed_decks)],
        notes=records,
        table=TableRules([all_fields, all_fields - {FIELDS.index("Note")}], keeps_existing_notes=False),
        row_count=len(records),
        warnings=warnings,
    )


def _stored_notes(user: User, guids: list[str]) -> dict[str, Note]:
    notes = Note.objects.owned_by(user).only("guid", "deleted_ms", "last_imported")
    return {note.guid: note for batch in batches(guids, 900) for note in notes.filter(guid__in=batch)}


def _is_outdated(highlight: Highlight, own: Note | None) -> bool:
    """Return whether the note has a later version of the highlight than this file has."""
    imported = ((own and own.last_imported) or {}).get(TABLE, {}).get("origin")
    return imported is not None and imported not in map(_version, [highlight.text, *highlight.earlier_texts])


def _version(text: str) -> str:
    return field_digest(collapsed(text))


def _fields(highlight: Highlight) -> list[str]:
    book = highlight.book
    return list(
        map(
            _markup, [highlight.text, "\n".join(highlight.notes), book.title, book.author, highlight.location]
        )
    )


def _markup(text: str) -> str:
    return html.escape(normalized(text), quote=False).replace("\n", "<br>")


def _deck_names(
    user: User, highlights: Sequence[Highlight], own_notes: Sequence[Note | None], parent: str
) -> dict[str, str]:
    """Return the deck for each book's key. A book stays in the reading deck of its earlier highlights."""
    cards = Card.objects.owned_by(user).live().filter(deck__mode=Deck.Mode.READING)
    deck_of_note = dict(
        cards.filter(note__guid__startswith=DeletedHighlight.GUID_PREFIX).values_list("note", "deck__name")
    )
    decks = {
        highlight.book.key: deck_of_note[own.pk]
        for highlight, own in zip(highlights, own_notes, strict=True)
        if own and own.pk in deck_of_note
    }
    taken = set(map(fold, decks.values()))
    for book in dict.fromkeys(highlight.book for highlight in highlights):
        if book.key not in decks:
            decks[book.key] = _deck_name(parent, book, taken)
            taken.add(fold(decks[book.key]))
    return decks


def _deck_name(parent: str, book: Book, taken: set[str]) -> str:
    titles = (book.title[:_MAX_TITLE_LENGTH], f"{book.title[:_MAX_TITLE_LENGTH]} ({book.author[:100]})")
    plain, with_author = (
        f"{parent}::{re.sub(':+', ':', title).strip(': ') or 'Untitled'}" for title in titles
    )
    return with_author if fold(plain) in taken and book.author else plain

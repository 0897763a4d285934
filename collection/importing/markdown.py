"""Converts the cards of Markdown files to note records."""

from collections.abc import Callable
from datetime import datetime
from itertools import count

from django.db.models import Max

from collection.editing.stock import CSS
from collection.formats.markdown.reader import read_markdown
from collection.formats.markdown.records import PluginSchedule, Shape
from collection.formats.markdown.vault import Vault
from collection.formats.options import ImportOptions
from collection.formats.records import (
    CardRecord,
    NoteRecord,
    NoteTypeRecord,
    Source,
    StoredMemory,
    TableRules,
)
from collection.formats.warnings import Warnings
from collection.importing.markdown_matching import MarkdownMatcher, Origin, similarity
from core.basics.days import StudyCalendar, to_day, to_ms
from core.models import Import, Note
from core.rendering import cloze
from core.text.plain import plain_line
from core.vocabulary import NoteKind, Phase, Schedule

_STYLE = """\
pre, ul, ol, table { box-sizing: border-box; width: fit-content; max-width: 100%; margin-inline: auto; }
code { font-size: 0.8em; }
pre { padding: 0.5em; overflow-x: auto; border-radius: 8px; background: #8882; line-height: 1.2; }
table { border-collapse: collapse; }
th, td { padding: 0.25em 0.5em; border: 1px solid #8886; }
h1, h2, h3, h4 { margin: 0.5em 0; font-size: 1.1em; }
"""
_FRONT, _BACK, _TEXT = (f'<div dir="auto">{{{{{name}}}}}</div>' for name in ("Front", "Back", "cloze:Text"))
_RULE = '{{FrontSide}}\n<hr id="answer">\n'
# By their ids, later imports find these note types even if they were edited.
_NOTE_TYPES = [
    NoteTypeRecord(
        source_id=1_700_000_000_102,
        name="Markdown",
        kind=NoteKind.NORMAL,
        fields=[{"name": "Front"}, {"name": "Back"}, {"name": "Add Reverse"}],
        templates=[
            {"name": "Forward", "question": _FRONT, "answer": _RULE + _BACK},
            {
                "name": "Reverse",
                "question": "{{#Add Reverse}}" + _BACK + "{{/Add Reverse}}",
                "answer": _RULE + _FRONT,
            },
        ],
        css=CSS + _STYLE,
    ),
    NoteTypeRecord(
        source_id=1_700_000_000_103,
        name="Markdown cloze",
        kind=NoteKind.CLOZE,
        fields=[{"name": "Text"}],
        templates=[{"name": "Cloze", "question": _TEXT, "answer": _TEXT}],
        css=CSS + _STYLE,
    ),
]
_LOWEST_EASE, _HIGHEST_EASE, _LONGEST_DAYS = 1300, 9990, 36_500
_SIMILAR_GAP, _MAX_CHANGED_GAPS = 0.5, 20


def markdown_source(
    entry: Import, vault: Vault, options: ImportOptions, on_step: Callable[[], None]
) -> Source:
    warnings, created_ms = Warnings(), int(entry.created_at.timestamp() * 1000)
    notes = read_markdown(vault, warnings, on_step)
    decks = [f"{options.deck}::{note.deck}" for note in notes]
    origins = list(map(Origin.of, notes, decks))
    matcher = MarkdownMatcher(entry.owner, notes, origins)
    matcher.match(on_step)
    for note_of_earlier_file in matcher.left_over:
        warnings.count(
            "Cards that are no longer in their file, and stay until you delete them", note_of_earlier_file
        )

    records = []
    for index, (note, deck, origin) in enumerate(zip(notes, decks, origins, strict=True)):
        own, both_ways = matcher.matches.get(index), note.written.shape == Shape.BOTH_WAYS
        if origin.is_cloze:
            fields = [_with_stored_numbers(note.front, own) if own else note.front]
            ords = sorted(number - 1 for number in cloze.numbers_in(note.front))
        else:
            fields, ords = [note.front, note.back, "yes" * both_ways], [0, 1][: 1 + both_ways]
        # A stored card keeps the schedule that it has here.
        schedules = dict(zip(ords, note.written.schedules, strict=False))
        cards = [] if own else [_card(ord, deck, schedules.get(ord), entry.owner.calendar) for ord in ords]
        guid = own.guid if own else _unused_guid(origin.guid, matcher.guids)
        records.append(
            NoteRecord(
                guid,
                int(origin.is_cloze),
                fields,
                [],
                cards,
                created_ms,
                created_ms,
                deck,
                origin=list(origin),
            )
        )
    return Source(
        note_types=_NOTE_TYPES,
        media=vault.media(),
        notes=records,
        table=TableRules([set(range(len(each.fields))) for each in _NOTE_TYPES], keeps_existing_notes=False),
        row_count=len(records) + sum(len(record.cards) for record in records),
        warnings=warnings,
    )


def _unused_guid(guid: str, taken: set[str]) -> str:
    unused = (
        guid if guid not in taken else next(each for n in count(2) if (each := f"{guid}-{n}") not in taken)
    )
    taken.add(unused)
    return unused


def _with_stored_numbers(text: str, own: Note) -> str:
    """Give each gap the number that it has in the stored note, because that number has its history.

    A new gap gets a number that the note has never used.
    """
    new, old = (
        {n: plain_line(gap) for n, gap in cloze.texts_by_number(each).items()}
        for each in (text, own.fields[0])
    )
    numbers: dict[int, int] = {}

    def pair(number: int, old_number: int) -> None:
        if number in new and old_number in old:
            numbers[number] = old_number
            del new[number], old[old_number]

    for number, gap in list(new.items()):
        pair(number, next((n for n, old_gap in old.items() if old_gap == gap), 0))
    if len(new) + len(old) <= 2 * _MAX_CHANGED_GAPS:
        similar = [(similarity(new[a], old[b], _SIMILAR_GAP), a, b) for a in new for b in old]
        for _, number, old_number in sorted((each for each in similar if each[0]), reverse=True):
            pair(number, old_number)
    # A gap was corrected to something quite different if its earlier words are gone from the text.
    whole = plain_line(text)
    gone = [number for number, gap in old.items() if gap not in whole]
    for number, old_number in list(zip(new, gone, strict=False)) if len(new) == len(gone) else ():
        pair(number, old_number)
    if new:
        highest = own.cards.aggregate(ord=Max("ord", default=-1))["ord"] + 1
        numbers |= dict(zip(new, count(max([highest, *numbers.values()]) + 1), strict=False))
    return cloze.renumbered(text, numbers)


def _card(ord: int, deck: str, given: PluginSchedule | None, calendar: StudyCalendar) -> CardRecord:
    card = CardRecord(None, ord=ord, deck=deck)
    if given is None:
        return card
    due, phase = datetime.fromisoformat(given.due), Phase(given.state)
    counts = {"reps": given.reps, "lapses": given.lapses}
    if due.tzinfo and phase != Phase.REVIEW:
        card.schedule = Schedule(phase, due_ms=to_ms(due), steps_left=1, **counts)
    else:
        day = calendar.day_of(to_ms(due)) if due.tzinfo else to_day(due.date())
        interval = min(max(1, round(given.interval_days)), _LONGEST_DAYS)
        card.schedule = Schedule(Phase.REVIEW, due_day=day, interval_days=interval, **counts)
    card.source_ease = given.ease_percent and min(max(10 * given.ease_percent, _LOWEST_EASE), _HIGHEST_EASE)
    if given.stability > 0 and 1 <= given.difficulty <= 10:
        seen = datetime.fromisoformat(given.last_review or given.due)
        card.memory = StoredMemory(
            given.stability, given.difficulty, to_ms(seen) if given.last_review and seen.tzinfo else None
        )
    card.modified_ms = calendar.start_ms(to_day(due.date()))
    return card

"""Joins the demo's cards, pictures and simulated history into a source that can be imported."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from collection.demo.decks import READING_DECK, STUDIED_DECKS, DemoDeck
from collection.demo.note_types import NOTE_TYPES
from collection.demo.simulation import Simulation
from collection.formats.records import CardRecord, DeckRecord, MediaRecord, NoteRecord, Source
from core.basics.days import Day, StudyCalendar

# The share remembered varies by about half a point between seeds. This seed gives a result near their mean.
_SEED = 5
_MS_BETWEEN_NOTES = 10  # A card's id is its note's time of creation plus its number, and must be unique.


def demo_source(calendar: StudyCalendar, today: Day, seed: int = _SEED) -> Source:
    simulation = Simulation(calendar, today, seed)
    notes: list[NoteRecord] = []
    for deck in (*STUDIED_DECKS, READING_DECK):
        notes += _notes_of(deck, simulation, first_number=len(notes))
    return Source(
        note_types=NOTE_TYPES,
        decks=[
            *(DeckRecord(deck.name, new_per_day=deck.new_per_day) for deck in STUDIED_DECKS),
            DeckRecord(READING_DECK.name, mode="reading"),
        ],
        media=[_picture(path) for path in sorted(Path(__file__).with_name("pictures").glob("*.svg"))],
        notes=notes,
    )


def _picture(path: Path) -> MediaRecord:
    return MediaRecord(path.name, path.stat().st_size, lambda: path.open("rb"))


def _notes_of(deck: DemoDeck, simulation: Simulation, *, first_number: int) -> Iterator[NoteRecord]:
    """Yield the deck's notes. Those that were studied are begun at an even pace over all the study days."""
    notes, days = deck.notes(), simulation.study_days
    studied = 0 if deck is READING_DECK else len(notes) - deck.unseen_notes
    for index, note in enumerate(notes):
        number = first_number + index
        if index < studied:
            day = days[int((index + 0.5) * len(days) / studied)]
            cards = [
                simulation.studied_card(
                    day, forgetting_speed=deck.forgetting_speed, answer_seconds=deck.answer_seconds
                )
                for _ in range(note.card_count)
            ]
        else:
            day = days[0]
            cards = [CardRecord(None, new_position=number) for _ in range(note.card_count)]
        created_ms = simulation.start_ms[day] - 60_000 + number * _MS_BETWEEN_NOTES
        yield NoteRecord(
            f"simulated-{number}",
            NOTE_TYPES.index(deck.note_type),
            note.fields,
            ["simulated", note.tag],
            [replace(card, source_id=created_ms + n, ord=n, deck=deck.name) for n, card in enumerate(cards)],
            created_ms,
            created_ms,
            source_id=created_ms,
        )

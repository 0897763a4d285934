"""The demo's decks. Each has a file in `cards/`, whose rows are in the order in which they are learned."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from collection.demo.note_types import PASSAGE, QUESTION, SENTENCE, VERB, WORD
from collection.formats.records import NoteTypeRecord
from core.rendering import cloze
from core.vocabulary import NoteKind

EXAM_DECK = "Biology"


class DemoNote(NamedTuple):
    tag: str
    fields: list[str]
    card_count: int


@dataclass(frozen=True)
class DemoDeck:
    name: str
    file_name: str
    note_type: NoteTypeRecord
    unseen_notes: int = 0  # This many notes at the end of the file have not been studied yet.
    new_per_day: int | None = None
    # The learner forgets the deck's cards this many times as fast as their schedule assumes.
    forgetting_speed: float = 1.0
    answer_seconds: float = 10.0

    def notes(self) -> list[DemoNote]:
        with (Path(__file__).parent / "cards" / self.file_name).open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        names = [field["name"] for field in self.note_type.fields]
        return [
            DemoNote(row["Tag"], [row.get(name, "") for name in names], self._card_count(row)) for row in rows
        ]

    def _card_count(self, row: dict[str, str]) -> int:
        if self.note_type.kind == NoteKind.CLOZE:
            return len(cloze.numbers_in(row["Text"]))
        return len(self.note_type.templates)


STUDIED_DECKS = (
    DemoDeck(
        "Spanish::Words",
        "spanish_words.tsv",
        WORD,
        unseen_notes=16,
        new_per_day=4,
        forgetting_speed=0.6,
        answer_seconds=8,
    ),
    DemoDeck("Spanish::Verbs", "spanish_verbs.tsv", VERB, forgetting_speed=2.0, answer_seconds=12),
    DemoDeck(
        f"{EXAM_DECK}::Facts",
        "biology_facts.tsv",
        SENTENCE,
        unseen_notes=7,
        new_per_day=2,
        forgetting_speed=0.75,
        answer_seconds=12,
    ),
    DemoDeck(
        f"{EXAM_DECK}::Diagrams",
        "biology_diagrams.tsv",
        QUESTION,
        unseen_notes=3,
        new_per_day=1,
        forgetting_speed=0.6,
    ),
    DemoDeck(
        "Maths",
        "maths.tsv",
        QUESTION,
        unseen_notes=8,
        new_per_day=1,
        forgetting_speed=0.85,
        answer_seconds=16,
    ),
    DemoDeck("Geography", "geography.tsv", QUESTION, forgetting_speed=0.6, answer_seconds=7),
)
READING_DECK = DemoDeck("Reading", "reading.tsv", PASSAGE)

"""The format-independent records that file readers produce and file writers consume."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from collection.formats.warnings import Warnings
from core.basics.days import StudyCalendar
from core.basics.errors import UserError
from core.vocabulary import Burial, NoteKind, Phase, ReviewKind, Schedule

UNSUPPORTED_MESSAGE = (
    "srsweb cannot read this kind of file. Choose an Anki file (.apkg), "
    "an Excel file (.xlsx), a table saved as text (.csv), Markdown (.md) or your Kindle’s highlights."
)


class BadFile(UserError):
    """The file cannot be imported. The message tells the user why."""


@dataclass
class NoteTypeRecord:
    source_id: int
    name: str
    kind: NoteKind
    fields: list[dict[str, Any]]
    templates: list[dict[str, Any]]
    css: str = ""
    sort_field: int = 0
    latex: dict[str, Any] = field(default_factory=dict)
    modified_ms: int = 0


@dataclass
class PresetRecord:
    source_id: int
    name: str
    settings: dict[str, Any]  # The keys are the names of the Preset model's columns.
    weights: list[float]
    site_retention: float = 0.9  # This retention applies if `settings` has no desired retention.


@dataclass
class DeckRecord:
    name: str
    preset_id: int | None = None
    description: str = ""
    desired_retention: float | None = None
    new_per_day: int | None = None
    reviews_per_day: int | None = None
    mode: str = "graded"


class ReviewRecord(NamedTuple):
    """One entry of a card's review log. The fields have the same names as the Review model's columns."""

    at_ms: int
    kind: ReviewKind
    rating: int | None
    duration_ms: int
    phase_before: Phase | None
    interval_before_s: int | None = None
    interval_after_s: int | None = None
    ahead: bool = False
    source_ease: int | None = None


class StoredMemory(NamedTuple):
    stability: float
    difficulty: float
    at_ms: int | None


@dataclass(slots=True)
class CardRecord:
    source_id: int | None
    # The reviews are ordered oldest first, and no two have the same timestamp.
    reviews: list[ReviewRecord] = field(default_factory=list)
    ord: int = 0
    deck: str = ""
    schedule: Schedule = field(default_factory=Schedule)
    new_position: int | None = None
    suspended: bool = False
    burial: Burial | None = None
    modified_ms: int = 0
    flag: int = 0
    source_ease: int = 0
    memory: StoredMemory | None = None
    decay: float | None = None  # This is the exponent of the forgetting curve, as a positive number.
    # This is the memory state from which the card's reviews are replayed.
    start: StoredMemory | None = None
    # This is true for cards exported by srsweb. Their `start` is used as it is, even if it is None, whereas
    # for other cards the importer estimates a starting state.
    has_explicit_start: bool = False
    source_note_id: int | None = None
    source_deck_id: int | None = None


@dataclass(slots=True)
class NoteRecord:
    guid: str
    note_type: int  # This is an index into `Source.note_types`.
    fields: list[str]
    tags: list[str]
    cards: list[CardRecord]
    created_ms: int
    modified_ms: int
    deck: str = ""  # If `cards` is empty, the importer creates the note's cards in this deck.
    source_id: int | None = None
    # This JSON value is stored with the note, so that the next import of such a file can recognise it.
    origin: Any = None


@dataclass(frozen=True)
class MediaRecord:
    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]


class TableRules(NamedTuple):
    """How the rows of a table are merged into the notes that they match."""

    fields_with_column: list[set[int]]  # For each note type, only these fields are taken from a row.
    keeps_existing_notes: bool


@dataclass
class Source:
    """The contents of one file, as records.

    `notes` and `histories` may be iterators that can be consumed only once, and `notes` must be consumed
    first.
    """

    note_types: list[NoteTypeRecord] = field(default_factory=list)
    presets: list[PresetRecord] = field(default_factory=list)
    decks: list[DeckRecord] = field(default_factory=list)
    media: list[MediaRecord] = field(default_factory=list)
    notes: Iterable[NoteRecord] = ()
    histories: Iterable[CardRecord] = ()  # These cards have a review history but no note.
    table: TableRules | None = None  # This is set for tables, highlights and Markdown.
    row_count: int = 0  # The progress bar uses this total of notes, cards and reviews.
    warnings: Warnings = field(default_factory=Warnings)
    has_history: bool = False  # This is set only for Anki files.
    calendar: StudyCalendar | None = None  # Anki files say when their own study days began.

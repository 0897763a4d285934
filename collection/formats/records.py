"""What any supported file comes down to."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from collection.formats.warnings import Warnings
from core.domain.errors import UserError
from core.vocabulary import Burial, NoteKind, Phase, ReviewKind, Schedule

FOREIGN = (
    "srsweb reads Anki packages and collections, CSV and other text tables, and .xlsx. This is none of them."
)


class BadFile(UserError):
    pass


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
    settings: dict[str, Any]  # By the names of the Preset model's columns.
    weights: list[float]
    site_retention: float = 0.9  # What it follows if it names no retention.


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
    """Named as the Review model's columns."""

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
    reviews: list[ReviewRecord] = field(default_factory=list)  # Oldest first, each at its own instant.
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
    start: StoredMemory | None = None
    states_start: bool = False  # Our own exports say what the start is, or that there is none.
    source_note_id: int | None = None
    source_deck_id: int | None = None


@dataclass(slots=True)
class NoteRecord:
    guid: str
    note_type: int  # An index into the source's note types.
    fields: list[str]
    tags: list[str]
    cards: list[CardRecord]
    created_ms: int
    modified_ms: int
    deck: str = ""  # For the cards that are made if it brings none.
    only_if_missing: bool = False


@dataclass(frozen=True)
class MediaRecord:
    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass
class Source:
    """A file's content. `notes` and `histories` may be streams that can be read once, in this order."""

    note_types: list[NoteTypeRecord] = field(default_factory=list)
    presets: list[PresetRecord] = field(default_factory=list)
    decks: list[DeckRecord] = field(default_factory=list)
    media: list[MediaRecord] = field(default_factory=list)
    notes: Iterable[NoteRecord] = ()
    histories: Iterable[CardRecord] = ()  # Cards without a note.
    row_count: int = 0  # Notes, cards and reviews together, for the progress bar.
    warnings: Warnings = field(default_factory=Warnings)

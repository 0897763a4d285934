"""The enums and value types that all layers share, including the layers that do not use Django.

The enum values are stored in the database and must never change.
"""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from core.basics.days import Day

# An Anki file must state these options of a note type. A note type that does not set them has these values.
FIELD_DEFAULTS = {"font": "Arial", "size": 20}
LATEX_DEFAULTS = {
    "svg": False,
    "preamble": r"\documentclass{article}\usepackage{amsmath,amssymb}\pagestyle{empty}\begin{document}",
    "postamble": r"\end{document}",
}


class Rating(IntEnum):
    AGAIN = 1
    HARD = 2
    GOOD = 3
    EASY = 4


class Phase(IntEnum):
    NEW = 0
    LEARNING = 1
    REVIEW = 2
    RELEARNING = 3


class ReviewKind(IntEnum):
    ANSWER = 0  # This is the only kind that the memory models treat as evidence.
    PRACTICE = 1
    ACCESS = 2
    RESET = 3
    SET_DUE = 4
    RESCHEDULE = 5


class NoteKind(IntEnum):
    NORMAL = 0
    CLOZE = 1
    OCCLUSION = 2


class Burial(IntEnum):
    BY_HAND = 1
    AS_SIBLING = 2


class SchedulerName(StrEnum):
    FSRS_6 = "fsrs-6"
    FSRS_7 = "fsrs-7"
    CONTEXT = "context"

    @property
    def title_text(self) -> str:
        return "Context" if self == SchedulerName.CONTEXT else self.upper()


@dataclass(frozen=True, slots=True)
class Schedule:
    """When a card is next due.

    A new card has no due time. Any other card has either `due_day` or `due_ms`, but never both.
    """

    phase: Phase = Phase.NEW
    due_day: Day | None = None
    due_ms: int | None = None
    # This includes the present step. `keeping_places_in_steps` adjusts it when the card's steps change.
    steps_left: int = 0
    interval_days: int = 0
    reps: int = 0
    lapses: int = 0

"""Terms that every layer shares, the pure ones included. The numbers are stored: never change them."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from core.domain.days import Day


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
    ANSWER = 0  # The only kind that is evidence about memory.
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
    """When a card comes next. A new card has no due; any other has a day or an instant, never both."""

    phase: Phase = Phase.NEW
    due_day: Day | None = None
    due_ms: int | None = None
    steps_left: int = 0  # Counted from the end, so that it survives a change of steps.
    interval_days: int = 0
    reps: int = 0
    lapses: int = 0

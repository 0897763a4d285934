from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

# In the text of a cloze note, these signs enclose a deletion: OPEN numbers PART text PART hint CLOSE.
# They are punctuation, so Markdown treats the text beside them as it would beside a bracket.
OPEN, PART, CLOSE = "⸦", "⸬", "⸧"


class Shape(Enum):
    ONE_WAY = auto()
    BOTH_WAYS = auto()
    CLOZE = auto()


class PluginSchedule(NamedTuple):
    due: str  # This is an ISO date or instant.
    interval_days: float
    ease_percent: int = 0
    stability: float = 0
    difficulty: float = 0
    state: int = 2  # These are the numbers of `Phase`.
    reps: int = 0
    lapses: int = 0
    last_review: str = ""


@dataclass
class MarkdownNote:
    """A note as it is written in its file. `front` and `back` are Markdown."""

    line: int
    shape: Shape
    front: str
    back: str = ""
    deck: str = ""  # This is empty if the file names no deck.
    # This has an item for each card, in order. A card that is still new has None.
    schedules: list[PluginSchedule | None] = field(default_factory=list)


class Problem(NamedTuple):
    line: int
    cause: str


def marked_deletion(numbers: str, text: str, hint: str = "") -> str:
    return f"{OPEN}{numbers}{PART}{text}{PART}{hint}{CLOSE}"

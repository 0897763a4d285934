from dataclasses import dataclass
from enum import StrEnum


class IfMatch(StrEnum):
    """The choices for an imported row that matches an existing note."""

    UPDATE = "update"
    KEEP = "keep"
    BOTH = "both"


class MatchScope(StrEnum):
    """Where a row of a table looks for a note with the same first field."""

    DECK = "deck"  # This includes the deck's subdecks.
    COLLECTION = "collection"


class IfConflict(StrEnum):
    """The choices for a field that both the learner and the file have changed."""

    KEEP = "keep"
    REPLACE = "replace"


@dataclass(frozen=True)
class ImportOptions:
    """The user's choices for an import. Options that are left empty are read from the file or guessed."""

    deck: str = ""
    note_type: str = ""
    separator: str = ""
    row_separator: str = ""
    sheet: str = ""
    header: bool | None = None
    html: bool | None = None
    columns: list[str] | None = None  # This gives each column a role. `tables.notes` defines the roles.
    if_match: str = ""
    match_scope: str = MatchScope.DECK
    if_conflict: str = IfConflict.KEEP
    three_button: bool | None = None
    with_deleted: bool = False  # Highlights that the learner has deleted are imported again.

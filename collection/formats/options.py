from dataclasses import dataclass
from enum import StrEnum


class IfMatch(StrEnum):
    """What becomes of a row that matches a note which is here already."""

    UPDATE = "update"
    KEEP = "keep"
    BOTH = "both"


@dataclass(frozen=True)
class ImportOptions:
    """What the user says about a file. Whatever is left empty is read from the file, or worked out."""

    deck: str = ""
    note_type: str = ""
    separator: str = ""
    row_separator: str = ""
    sheet: str = ""
    header: bool | None = None
    html: bool | None = None
    columns: list[str] | None = None  # A role for each column; see `tables.notes`.
    if_match: str = ""
    three_button: bool | None = None

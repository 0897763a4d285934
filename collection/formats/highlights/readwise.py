"""Reads the CSV file that Readwise exports, and the one that other programs write for Readwise."""

from itertools import islice

from collection.formats import limits
from collection.formats.highlights.records import Book, Highlight, collapsed
from collection.formats.tables.table import HEADER_SEARCH_ROWS, Row, Table, column_key

_SYNONYMS = {"booktitle": "title", "bookauthor": "author"}
_PLACES = {"location": "Location", "page": "Page"}


def readwise_header(table: Table) -> Row | None:
    for row in islice(table.rows(), HEADER_SEARCH_ROWS):
        keys = set(map(column_key, row.cells))
        if keys >= {"highlight", "booktitle"} or keys >= {"highlight", "title", "author"}:
            return row
    return None


def read_readwise(table: Table, header: Row) -> list[Highlight]:
    """Return the highlights book by book, in reading order."""
    names = [_SYNONYMS.get(key, key) for key in map(column_key, header.cells)]
    found: dict[tuple[str, int, str], Highlight] = {}
    for row in table.rows():
        if row.line <= header.line or not row.cells or row.cells == header.cells:
            continue
        cells = {
            name: cell.replace("\xa0", " ").strip() for name, cell in zip(names, row.cells, strict=False)
        }
        highlight = _highlight(cells)
        if cause := _cause_to_leave_out(highlight):
            table.warnings.count(cause, f"line {row.line}")
            continue
        location = cells.get("location", "")
        position = int(location) if location.isdecimal() and len(location) < 19 else 0
        first = found.setdefault((highlight.book.key, position, collapsed(highlight.text)), highlight)
        if first is not highlight:
            first.notes += [note for note in highlight.notes if note not in first.notes]
            first.tags += highlight.tags
            table.warnings.count("Highlights that are in the file twice, added once", f"line {row.line}")
        limits.check_count("highlights", len(found), limits.HIGHLIGHTS)
    return [found[key] for key in sorted(found, key=lambda key: key[:2])]


def _highlight(cells: dict[str, str]) -> Highlight:
    book = Book(collapsed(cells.get("title", "")) or "Untitled", collapsed(cells.get("author", "")))
    kind, number = _PLACES.get(cells.get("locationtype", "location").lower()), cells.get("location", "")
    place = f"{kind} {number}" if kind and number not in ("", "0") else cells.get("url", "")
    tags = f"{cells.get('tags', '')},{cells.get('documenttags', '')}".split(",")
    notes = [cells["note"]] if cells.get("note") else []
    return Highlight(
        book, cells.get("highlight", ""), place, notes, ["_".join(tag.split()) for tag in tags if tag.strip()]
    )


def _cause_to_leave_out(highlight: Highlight) -> str | None:
    if "discard" in map(str.lower, highlight.tags):
        return "Highlights that you discarded in Readwise, left out"
    if not highlight.text:
        return "Rows without a highlight, left out"
    if len(highlight.text) > limits.CARD_TEXT_LENGTH:
        return f"Highlights left out because they have more than {limits.CARD_TEXT_LENGTH:,} characters"
    return None

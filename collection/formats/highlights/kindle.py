"""Reads a Kindle's `My Clippings.txt`."""

import re
from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from collection.formats import limits
from collection.formats.highlights.kindle_metadata import Kind, Metadata, is_metadata, read_metadata
from collection.formats.highlights.records import Book, Highlight, collapsed
from collection.formats.warnings import Warnings

_SEPARATOR = re.compile(r"^[ \t]*={10}[ \t]*$", re.M)
_CLIPPING_LIMIT = re.compile(r"<(?=[^<>]* [^<>]* |[^\x00-\x7f]{8})[^<>=]+>")
# An entry is compared with only this many others on each side of it, so that no file takes long.
_NEIGHBOURS = 30


@dataclass(eq=False)
class _Entry:
    line: int
    book: Book
    metadata: Metadata
    text: str
    earlier_texts: list[str] = field(default_factory=list)

    @property
    def order(self) -> tuple[int, int, str, int]:
        """Sorts the entries of a book in reading order. Roman pages come first."""
        page = self.metadata.page
        return self.metadata.first or 0, int(page) if page.isdecimal() else 0, page, self.line

    def shares_place_with(self, other: "_Entry") -> bool:
        own, theirs = self.metadata, other.metadata
        if own.first is None or theirs.first is None:
            return own.page == theirs.page
        return own.first <= (theirs.last or 0) and theirs.first <= (own.last or 0)

    def replaces(self, earlier: "_Entry") -> bool:
        if not self.shares_place_with(earlier):
            return False
        shorter, longer = sorted(map(collapsed, (self.text, earlier.text)), key=len)
        return shorter in longer


_order = attrgetter("order")


def is_kindle_file(start_of_text: str) -> bool:
    """Return whether one of the first entries has a line of metadata where a Kindle puts it."""
    pieces = _SEPARATOR.split(start_of_text.replace("\ufeff", ""), maxsplit=5)
    if len(pieces) > 1:
        return any(_metadata_line(piece.split("\n")) is not None for piece in pieces[:5])
    lines = pieces[0].strip().split("\n")  # The file has one entry, and lacks its last line.
    return (
        len(lines) > 3
        and _metadata_line(lines) == 1
        and not lines[2]
        and bool(re.search(r"\d:\d\d", lines[1]))
    )


def read_kindle(text: str, warnings: Warnings) -> list[Highlight]:
    """Return the highlights book by book, in reading order."""
    limits.check_size("A file of Kindle highlights", len(text), limits.HIGHLIGHTS_BYTES)
    limits.check_count("highlights", text.count("=" * 10), limits.HIGHLIGHTS)
    books: dict[str, dict[Kind, list[_Entry]]] = defaultdict(lambda: {Kind.HIGHLIGHT: [], Kind.NOTE: []})
    for entry in _entries(text.replace("\ufeff", ""), warnings):
        if cause := _cause_to_leave_out(entry):
            warnings.count(cause, f"line {entry.line}")
        else:
            _add(books[entry.book.key][entry.metadata.kind], entry, warnings)
    return [
        each for book in books.values() for each in _joined(book[Kind.HIGHLIGHT], book[Kind.NOTE], warnings)
    ]


def _entries(text: str, warnings: Warnings) -> Iterator[_Entry]:
    first_line = 1
    for piece in _SEPARATOR.split(text):
        lines = piece.split("\n")
        line = first_line + next((index for index, each in enumerate(lines) if each.strip()), 0)
        first_line += len(lines) - 1
        if (index := _metadata_line(lines)) is not None:
            body = "\n".join(each.replace("\xa0", " ").strip() for each in lines[index + 1 :]).strip()
            yield _Entry(line, _book(collapsed(" ".join(lines[:index]))), read_metadata(lines[index]), body)
        elif piece.strip():
            warnings.count("Entries left out because they could not be read", f"line {line}")


def _metadata_line(lines: list[str]) -> int | None:
    """Return the index of the line of metadata. It follows the title, unless the book has none."""
    filled = [index for index, line in enumerate(lines[:100]) if line.strip()][:2]
    return next((index for index in reversed(filled) if is_metadata(lines[index].strip())), None)


def _book(line: str) -> Book:
    """The author is in the last pair of brackets, which may have brackets inside it."""
    depth = 0
    for index in reversed(range(1, len(line))) if line.endswith(")") else ():
        if (depth := depth + {")": 1, "(": -1}.get(line[index], 0)) == 0:
            return Book(line[:index].strip(), line[index + 1 : -1].strip())
    return Book(line or "Untitled", "")


def _cause_to_leave_out(entry: _Entry) -> str | None:
    if entry.metadata.kind == Kind.BOOKMARK:
        return "Bookmarks, left out"
    if entry.metadata.kind == Kind.ARTICLE:
        return "Whole clipped articles, left out"
    if not entry.text:
        return "Entries without text, left out"
    if len(entry.text) > limits.CARD_TEXT_LENGTH:
        return f"Highlights left out because they have more than {limits.CARD_TEXT_LENGTH:,} characters"
    if entry.metadata.kind == Kind.HIGHLIGHT and _CLIPPING_LIMIT.fullmatch(entry.text):
        return "Highlights whose text the Kindle did not save, because the publisher’s limit was reached"
    return None


def _add(entries: list[_Entry], entry: _Entry, warnings: Warnings) -> None:
    """Insert the entry in place of its earlier versions. A Kindle appends a changed one and keeps the old."""
    for earlier in filter(entry.replaces, _near(entries, entry)):
        del entries[bisect(entries, earlier.order, key=_order) - 1]
        entry.earlier_texts = [*entry.earlier_texts, *earlier.earlier_texts, earlier.text][-_NEIGHBOURS:]
        warnings.count("Earlier versions of highlights and Kindle notes, left out")
    insort(entries, entry, key=_order)


def _near(entries: list[_Entry], entry: _Entry) -> list[_Entry]:
    index = bisect(entries, entry.order, key=_order)
    return entries[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]


def _joined(highlights: list[_Entry], notes: list[_Entry], warnings: Warnings) -> list[Highlight]:
    """Give each note to the highlight that ends at its location, or else to one that covers it."""
    notes_of: dict[_Entry, list[str]] = {each: [] for each in highlights}
    for note in notes:
        fitting = [
            (each.metadata.last != note.metadata.last, abs(each.line - note.line), each.line, each)
            for each in _near(highlights, note)
            if each.shares_place_with(note)
        ]
        if fitting:
            notes_of[min(fitting)[-1]].append(note.text)
        else:
            notes_of[note] = []
            warnings.count("Kindle notes without a highlight, which each get a card", f"line {note.line}")
    return [
        Highlight(each.book, each.text, each.metadata.place, notes_of[each], earlier_texts=each.earlier_texts)
        for each in sorted(notes_of, key=_order)
    ]

"""Tells highlights, Markdown and tables apart by their text."""

import re
from enum import StrEnum
from pathlib import PurePath

from collection.formats.highlights.kindle import is_kindle_file
from collection.formats.markdown.hashcards import is_hashcards
from collection.formats.markdown.masking import Document
from collection.formats.markdown.obsidian import has_plugin_marks, read_obsidian
from collection.formats.markdown.records import MarkdownNote
from collection.formats.markdown.vault import is_markdown_name
from collection.formats.tables.text import OTHER_FORMAT, has_directives, separator_of

_EXAMINED_LENGTH = 200_000


class Format(StrEnum):
    ANKI = "anki"
    TABLE = "table"
    HIGHLIGHTS = "highlights"
    MARKDOWN = "markdown"


def format_of_text(text: str, file_name: str) -> Format:
    """Readwise's file counts as a table here. The name decides only if the text could be either of two."""
    start = text[:_EXAMINED_LENGTH]
    if is_kindle_file(start):
        return Format.HIGHLIGHTS
    document, separator = Document(start), separator_of(start)
    # The marks of a card may also be in a quoted cell of several lines.
    unquoted = Document(re.sub(r'(?:^|(?<=[,;\t]))"(?:[^"]|"")*+"(?=[,;\t]|$)', "cell", start, flags=re.M))
    if has_directives(start) or (OTHER_FORMAT.match(start) and not is_markdown_name(file_name)):
        return Format.TABLE
    if not separator:
        has_cards = is_hashcards(document) or any(
            isinstance(each, MarkdownNote) for each in read_obsidian(document)
        )
        return Format.MARKDOWN if has_cards or is_markdown_name(file_name) else Format.TABLE
    lines = [line for line in unquoted.masked.split("\n") if line.strip()]
    first_cells = Document("\n".join(line.partition(separator)[0] for line in lines))
    if (
        has_plugin_marks(first_cells)
        or is_hashcards(first_cells)
        or document.front_matter
        or "<!--SR:" in start
    ):
        return Format.MARKDOWN
    if separator == "\t" or PurePath(file_name).suffix.lower() in (".csv", ".tsv"):
        return Format.TABLE
    inline_cards = len(re.findall(r"^(?!.*\{\{c).*::", first_cells.masked, re.M))
    return Format.MARKDOWN if is_markdown_name(file_name) or 2 * inline_cards > len(lines) else Format.TABLE

"""Interprets a table of notes by finding its header row and giving each column a role."""

import html
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from collection.formats.options import ImportOptions
from collection.formats.records import BadFile
from collection.formats.tables.markup import Markup, markup_in
from collection.formats.tables.table import HEADER_SEARCH_ROWS, Row, Table, column_key, describe
from core.text.characters import normalized

# These are the roles that a column can have. The role of a field column may include the field's name, as in
# "field:Back".
FIELD, TAGS, GUID, DECK, NOTE_TYPE, SKIP = "field", "tags", "guid", "deck", "notetype", "skip"
_ROLES_BY_NAME = {"tags": TAGS, "tag": TAGS, "guid": GUID, "deck": DECK, "notetype": NOTE_TYPE}
_COMMON_COLUMN_NAMES = """
    front back question answer q a term definition word phrase meaning translation expression reading text
    extra backextra note notes comment comments example examples sentence hint source target image picture
    audio sound pronunciation id time date category topic chapter lesson level country capital kanji kana
    romaji hanzi pinyin english spanish french german italian portuguese russian japanese chinese korean
    arabic dutch latin frage antwort vorderseite rückseite deutsch englisch pregunta respuesta español
    réponse recto verso français
"""
_COLUMN_WORDS = {*_ROLES_BY_NAME, *_COMMON_COLUMN_NAMES.split()}
HTML_SUFFIX = " (HTML)"  # srsweb's spreadsheet export appends this suffix to the names of field columns.
# This matches a cell to which `writing.spreadsheet_safe` has added a leading apostrophe.
_ESCAPED_FORMULA = re.compile(r"'(?:'|\s*[=+\-@])")


@dataclass
class NoteTable:
    names: list[str]  # The column names are empty strings if the table has no header.
    roles: list[str]
    rows: list[Row]  # Every row has as many cells as there are column names.
    has_header: bool
    html: bool | None  # If this is None, HTML is detected separately for each cell.

    def cell(self, row: Row, role: str) -> str:
        if role not in self.roles:
            return ""
        return " ".join(
            cell.strip()
            for cell, column_role in zip(row.cells, self.roles, strict=True)
            if column_role == role
        ).strip()

    def markup(self, cell: str) -> str:
        if self.html or (self.html is None and markup_in(cell) in self._read_as_html):
            return cell
        return html.escape(cell, quote=False).replace("\n", "<br>")

    @cached_property
    def _read_as_html(self) -> set[Markup]:
        """In a table that only quotes HTML, an unclear cell is taken to quote it too."""
        found = {markup_in(cell) for row in self.rows for cell in row.cells}
        only_quotes = Markup.QUOTED in found and Markup.FORMATTING not in found
        return {Markup.FORMATTING} if only_quotes else {Markup.FORMATTING, Markup.UNCLEAR}


def read_note_table(table: Table, options: ImportOptions, field_names: Collection[str]) -> NoteTable:
    """Split the table into header and rows, and give each column a role.

    `field_names` are the field names of the user's note types. They help to recognise a header row.
    """
    directives, rows = table.directives, list(table.rows())
    is_html = {"true": True, "false": False}.get(directives.get("html", "").lower())
    names, body = _split_off_header(
        table, rows, options.header, _COLUMN_WORDS | set(map(column_key, field_names))
    )
    if any(name.endswith(HTML_SUFFIX) for name in names):
        names, is_html = [name.removesuffix(HTML_SUFFIX) for name in names], True
        body = [Row(row.line, [c[1:] if _ESCAPED_FORMULA.match(c) else c for c in row.cells]) for row in body]
    if table.separator == "\t" and not options.row_separator and not directives and len(names) <= 2:
        body = _join_continued_lines(table, body)
    if not (body := [row for row in body if row.cells]):
        raise BadFile("The file has column names but no rows." if names else "The file is empty.")
    body = _rejoin_stray_separators(table, body, names, named=bool(options.separator))
    width = max(len(names), *(len(row.cells) for row in body))
    if width == 1 and not any("{{c" in row.cells[0] for row in body):
        cause = (
            "No line contains the separator that you chose" if table.separator else "There is only one column"
        )
        raise BadFile(f"{cause}, so the cards would have no answers.")
    for row in body if table.separator else ():
        undivided = len(row.cells) == 1 and table.separator not in table.lines[row.line - 1]
        if undivided and "{{c" not in row.cells[0]:
            table.warnings.count("Lines without the separator, added with an empty back", describe(row))
    body = [
        Row(row.line, [_clean_cell(c, is_html) for c in row.cells] + [""] * (width - len(row.cells)))
        for row in body
    ]
    padded_names = [name.strip() for name in names] + [""] * (width - len(names))
    roles = _roles(padded_names, directives)
    if not directives and (indent := _empty_columns_at_left(padded_names, body)) <= width - 2:
        roles[:indent] = [SKIP] * indent
    if options.columns:
        roles = (options.columns + roles[len(options.columns) :])[:width]
    return NoteTable(
        padded_names, roles, body, bool(names), is_html if options.html is None else options.html
    )


def _empty_columns_at_left(names: list[str], body: list[Row]) -> int:
    used = (column for column, name in enumerate(names) if name or any(row.cells[column] for row in body))
    return next(used, 0)


def _split_off_header(
    table: Table, rows: list[Row], has_header: bool | None, known_words: set[str]
) -> tuple[list[str], list[Row]]:
    if "columns" in table.directives:
        return [
            name.strip('" ') for name in table.directives["columns"].rstrip("\t,;").split(table.separator)
        ], rows
    if table.directives.keys() - {"sep"} and not has_header:
        return [], rows  # Anki's format has no header row.
    top = rows[:HEADER_SEARCH_ROWS]
    start = next((i for i in range(len(top)) if _is_header(top, i, known_words, has_header)), None)
    found = start is not None
    # No header was recognised. The table starts at the first row with several filled cells, and the rows
    # above are taken as a title, unless they contain a cloze deletion.
    if start is None:
        start = next((index for index, row in enumerate(top) if row.filled_count > 1), 0)
        start = 0 if any("{{c" in cell for row in top[:start] for cell in row.cells) else start
    for row in rows[:start]:
        if row.cells:
            table.warnings.count("Lines above the table, left out", describe(row))
    if not (found or has_header):
        return [], rows[start:]
    table.warnings.add(
        f"The row “{', '.join(filter(None, rows[start].cells))[:200]}” was read as column names."
    )
    return rows[start].cells, rows[start + 1 :]


def _is_header(top: list[Row], index: int, known_words: set[str], has_header: bool | None) -> bool:
    row = top[index]
    known = sum(column_key(cell) in known_words for cell in row.cells if cell.strip())
    if has_header is False or known < max(2, row.filled_count / 2):
        return False
    if has_header and index > 0 and not top[index - 1].cells:
        return True
    # The rows above a header are left out. If any is as wide as the table, it is a note, and so is this row.
    width = min(row.filled_count, max([2, *(below.filled_count for below in top[index + 1 :])]))
    return all(above.filled_count < width for above in top[:index])


def _join_continued_lines(table: Table, body: list[Row]) -> list[Row]:
    """In a list of pairs, join each line without a tab to the definition above it.

    Quizlet exports a definition of several lines in this way, without quotation marks.
    """
    if any(len(row.cells) > 2 for row in body):
        return body
    rows: list[Row] = []
    definitions: list[list[str]] = []
    blank_lines = 0
    for row in body:
        if not row.cells:
            blank_lines += 1
            continue
        is_whole = len(row.cells) > 1 or "\t" in table.lines[row.line - 1] or "{{c" in row.cells[0]
        if is_whole or not rows or not definitions[-1]:
            rows.append(row)
            definitions.append(row.cells[1:])
        else:
            definitions[-1] += [""] * blank_lines + row.cells
            table.warnings.count("Lines without a tab, joined to the definition above them", describe(row))
        blank_lines = 0
    return [
        Row(row.line, [row.cells[0], "\n".join(map(str.rstrip, lines))]) if lines else row
        for row, lines in zip(rows, definitions, strict=True)
    ]


def _rejoin_stray_separators(table: Table, body: list[Row], names: list[str], *, named: bool) -> list[Row]:
    """Treat extra separators in a two-column table as part of the second column.

    In `dog,a loyal, furry animal` the second comma is text. If the header has more than two columns, an extra
    separator is ambiguous, and BadFile is raised.
    """
    if table.separator in ("", "\t") or table.directives.keys() - {"sep"}:
        return body
    widths = Counter(len(row.cells) for row in body)
    in_pairs = widths[2] > 0 if named else 2 * widths[2] >= len(body)
    width = len(names) or (2 if in_pairs else max(widths))
    rejoined = []
    for row in body:
        if len(row.cells) > width > 2:
            raise BadFile(
                f"Line {row.line} has {len(row.cells)} columns but the first row has {width}. "
                f"Put text that holds “{table.separator}” in double quotes."
            )
        if len(row.cells) > width:
            table.warnings.count(
                f"Rows with an extra “{table.separator}”, which stays in the second column", describe(row)
            )
            row = Row(row.line, [row.cells[0], table.rest_of_line(row)])
        rejoined.append(row)
    return rejoined


def _clean_cell(cell: str, is_html: bool | None) -> str:
    cell = normalized(cell).replace("\x1f", "")
    # Cells that are declared as HTML were exported by Anki or srsweb, so their white space is kept.
    return cell if is_html else cell.strip()


def _roles(names: list[str], directives: dict[str, str]) -> list[str]:
    roles = [_ROLES_BY_NAME.get(column_key(name), FIELD) for name in names]
    for role in (TAGS, GUID, DECK, NOTE_TYPE):
        number = directives.get(f"{role} column", "0")
        if not re.fullmatch("[0-9]{1,4}", number):
            raise BadFile(f"“#{role} column:” must be followed by a number, not by “{number}”.")
        if 1 <= int(number) <= len(roles):
            roles[int(number) - 1] = role
    return roles

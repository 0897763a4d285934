"""Reads delimited text: CSV, TSV, Anki's text format, and front/back pairs with any separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from collection.formats import limits
from collection.formats.records import UNSUPPORTED_MESSAGE, BadFile
from collection.formats.tables.table import HEADER_SEARCH_ROWS, Row, Table, trimmed_row
from collection.formats.warnings import Warnings

SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":", "space": " "}
# Colons and spaces are never guessed as the separator, because they usually belong to the content.
_GUESSABLE_SEPARATORS = ("tab", "comma", "semicolon", "pipe")
_SAMPLE_ROWS = 500
_DIRECTIVE = re.compile(
    r'"?#(separator|html|tags|columns|notetype|deck|if matches|match scope'
    r"|(?:notetype|deck|tags|guid) column):(.*)",
    re.I,
)
_EXCEL_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*', re.I)
_CODE_FENCE = re.compile(r"```\w*\s*")
OTHER_FORMAT = re.compile(r'\s*(?:\{\s*"|\[\s*[{\["]|<\?xml|<!doctype|<html|%PDF|\{\\rtf)', re.I)

csv.field_size_limit(limits.NOTE_BYTES)


def has_directives(text: str) -> bool:
    """Return whether the text begins with lines that only a table has, such as `#separator:tab`."""
    return bool(_read_directives(io.StringIO(text).readlines(), Warnings())[0])


def separator_of(text: str) -> str | None:
    """Return the separator that would be guessed for a table with this text, or None if none fits."""
    try:
        return _guess_separator(io.StringIO(text).readlines(), 0, comments=False)
    except BadFile:
        return None


def read_text_table(text: str, named_separator: str, row_separator: str = "") -> Table:
    lines, warnings = _lines_of(text), Warnings()
    if row_separator:
        lines = [
            line.strip("\n")
            for line in "".join(lines).split(_separator_from_name(row_separator).replace(r"\n", "\n"))
        ]
        limits.check_count("rows", len(lines), limits.TABLE_ROWS)
    directives, first = _read_directives(lines, warnings)
    # Text copied from a chat is often wrapped in a Markdown code fence.
    for index in (first, len(lines) - 1):
        if index < len(lines) and _CODE_FENCE.fullmatch(lines[index]):
            lines[index] = "\n"
    is_anki_text = bool(directives.keys() - {"sep"})
    named = named_separator or directives.get("separator") or directives.get("sep")
    separator = _separator_from_name(named) if named else _guess_separator(lines, first, is_anki_text)
    as_pairs = bool(
        row_separator
        or (named_separator and separator not in [SEPARATORS[name] for name in _GUESSABLE_SEPARATORS])
    )

    def rows() -> Iterator[Row]:
        if as_pairs:
            return (
                trimmed_row(n + 1, lines[n].rstrip("\n").split(separator, 1))
                for n in range(first, len(lines))
            )
        return _parse(lines, first, separator, comments=is_anki_text, warnings=warnings)

    if not as_pairs and len(separator) != 1:
        raise BadFile(
            f"“{named}” cannot be the separator. Use one character, or one of: {', '.join(SEPARATORS)}."
        )
    return Table(rows, warnings, separator, directives, lines=lines)


def read_text(path: Path) -> str:
    limits.check_size("The text file", path.stat().st_size, limits.TEXT_BYTES)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        advice = "If this is a table, save it again as “CSV UTF-8”. Save other text with the encoding UTF-8."
        raise BadFile(f"{UNSUPPORTED_MESSAGE} {advice}") from None
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise BadFile(
            f"Line {line} holds a NUL character (an invisible code), so this is not plain text. "
            "Save it as “CSV UTF-8”."
        )
    if not text.strip():
        raise BadFile("The file is empty.")
    return text


def _lines_of(text: str) -> list[str]:
    if OTHER_FORMAT.match(text):
        raise BadFile(UNSUPPORTED_MESSAGE)
    limits.check_count("lines", text.count("\n"), limits.TABLE_ROWS)
    return io.StringIO(text.rstrip("\n")).readlines()


def _read_directives(lines: list[str], warnings: Warnings) -> tuple[dict[str, str], int]:
    """Parse Anki's `#key:value` lines and Excel's `sep=` line at the top of the file.

    Return the directives and the index of the first line after them.
    """
    directives, first = {}, 0
    for index, line in enumerate(line.rstrip("\n") for line in lines[:HEADER_SEARCH_ROWS]):
        if found := _DIRECTIVE.fullmatch(line):
            # A spreadsheet that saves the file pads these lines with separators, and may quote them.
            value = found[2].rstrip('\t,;"') if found[1].lower() != "columns" else found[2]
            directives[found[1].lower()] = value.strip() or found[2][:1]
        elif found := _EXCEL_SEPARATOR.fullmatch(line):
            directives["sep"] = found[1]
        else:
            continue
        for skipped in range(first, index):
            if lines[skipped].strip('\t,;" \n'):
                warnings.count(
                    "Lines above the table, left out", f"line {skipped + 1}: {lines[skipped].strip()}"
                )
        first = index + 1
    return directives, first


def _separator_from_name(name: str) -> str:
    return SEPARATORS.get(name.lower(), "\t" if name == r"\t" else name)


def _guess_separator(lines: list[str], first: int, comments: bool) -> str:
    """Return the separator that splits the most rows into columns, and most consistently.

    Raise BadFile if no separator fits, or if two fit equally well.
    """
    scores, ignored_warnings = {}, Warnings()
    for name in _GUESSABLE_SEPARATORS:
        rows = list(
            islice(
                _parse(lines, first, SEPARATORS[name], comments=comments, warnings=ignored_warnings),
                _SAMPLE_ROWS,
            )
        )
        # A row's trailing empty cells have been removed, so the raw line is also checked for the separator.
        widths = [
            len(row.cells)
            for row in rows
            if row.cells[1:] or (row.cells and SEPARATORS[name] in lines[row.line - 1])
        ]
        if not any(width > 1 for width in widths):
            continue
        body = [row for row in rows if row.cells]
        body = body[next(index for index, row in enumerate(body) if len(row.cells) > 1) :]
        misquoted = sum(cell.count('"') % 2 for row in body for cell in row.cells)
        if len(widths) >= 0.75 * len(body) and len(widths) >= (sum(1 for row in rows if row.cells) + 1) // 3:
            scores[name] = (len(widths) - misquoted / 2, Counter(widths).most_common(1)[0][1])
    if not comments and _has_definitions_of_several_lines(lines[first : first + _SAMPLE_ROWS], bool(scores)):
        return "\t"
    if not scores:
        if any("{{c" in line for line in lines[first : first + _SAMPLE_ROWS]):
            return "\t"  # A cloze note needs only one column.
        raise BadFile(
            "srsweb cannot tell where each question ends and its answer begins. Enter the separator, "
            "which is the sign between them, such as a dash."
        )
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if "tab" in scores:
        return "\t"  # A tab is preferred because it almost never belongs to the content.
    if len(best) > 1:
        raise BadFile(
            f"Both {best[0]} and {best[1]} could divide these lines into columns. "
            "Enter the separator that you meant."
        )
    return SEPARATORS[best[0]]


def _has_definitions_of_several_lines(lines: list[str], another_separator_fits: bool) -> bool:
    """Return whether the lines are pairs with a tab, in which a definition may go on in further lines."""
    tabs = [line.strip().count("\t") for line in lines if line.strip()]
    if max(tabs, default=0) != 1:
        return False
    # A title may stand above the first pair.
    return 1 in tabs[:3] if sum(tabs) > 1 else tabs[0] == 1 and not another_separator_fits


def _parse(
    lines: list[str], index: int, separator: str, *, comments: bool, warnings: Warnings
) -> Iterator[Row]:
    def remaining() -> Iterator[str]:
        nonlocal index
        while index < len(lines):
            index += 1
            yield lines[index - 1]

    reader = csv.reader(remaining(), delimiter=separator, strict=True, skipinitialspace=separator != " ")
    while (start := index) < len(lines):
        if comments and lines[start].startswith("#"):
            warnings.count_once(
                "Lines that begin with #, left out as comments", f"line {start + 1}: {lines[start].strip()}"
            )
            index += 1
            continue
        try:
            cells = next(reader)
            _check_quoted_lines(lines[start:index], cells, separator, start, warnings)
        except csv.Error:  # This happens for a line such as: "To be" is from<tab>Hamlet
            limits.check_size(f"Line {start + 1}", len(lines[start]), limits.NOTE_BYTES)
            warnings.count_once(
                "Lines with a quotation mark that is never closed, kept as they are", f"line {start + 1}"
            )
            cells, index = lines[start].rstrip("\n").split(separator), start + 1
            reader = csv.reader(remaining(), reader.dialect)
        row = trimmed_row(start + 1, cells)
        limits.check_count(f"columns in line {row.line}", len(row.cells), limits.TABLE_COLUMNS)
        yield row


def _check_quoted_lines(
    lines: list[str], cells: list[str], separator: str, start: int, warnings: Warnings
) -> None:
    """Check a row that spans several lines, each of which has the same number of separators.

    Two stray quotation marks on different lines would merge all rows between them into one cell. Raise
    csv.Error if the row has fewer cells than each line, and warn if it has equally many.
    """
    if len(lines) == 1 or len(widths := {line.count(separator) + 1 for line in lines}) > 1:
        return
    if len(cells) < min(widths):
        raise csv.Error
    if len(cells) == min(widths) > 1:
        warnings.count_once(
            "Lines read as one row, since quotation marks enclose them",
            f"lines {start + 1} to {start + len(lines)}",
        )

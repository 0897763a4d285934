"""Opens an uploaded file as records, in the same way for its preview and its import."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from collection.formats.detection import Format
from collection.formats.future_reviews import warn_of_future_reviews
from collection.formats.highlights.kindle import read_kindle
from collection.formats.highlights.readwise import read_readwise, readwise_header
from collection.formats.opening import format_of, is_anki_file, open_anki_file, open_vault, read_tables
from collection.formats.options import ImportOptions
from collection.formats.records import Source
from collection.formats.tables.review_log import LogLayout, find_log_layout, read_log
from collection.formats.tables.table import Row, Table
from collection.formats.tables.text import read_text
from collection.formats.warnings import Warnings
from collection.importing.highlights import highlights_source
from collection.importing.log_ids import separate_from_unrelated_cards
from collection.importing.markdown import markdown_source
from collection.importing.tables import Sheet, notes_source, read_sheets, with_table_defaults
from collection.importing.uploads import upload_path
from core.basics.days import now_ms
from core.models import Import


@dataclass
class Reading:
    """Says how far a file could be read. The preview shows this even if a later step refuses the file."""

    options: ImportOptions
    format: Format = Format.ANKI
    table: Table | None = None  # This is a text table, or the first sheet of a workbook.
    log: LogLayout | None = None
    sheets: list[Sheet] = field(default_factory=list)


@contextmanager
def open_upload(entry: Import, reading: Reading, on_step: Callable[[], None]) -> Iterator[Source]:
    """Yield the file's records, and fill in `reading` on the way."""
    path, user = upload_path(entry), entry.owner
    reading.format = Format.ANKI if is_anki_file(path) else Format.TABLE  # This holds if detection fails.
    reading.format = format_of(path, entry.file_name, reading.options)
    if reading.format == Format.ANKI:
        with open_anki_file(path, user.calendar) as source:
            warn_of_future_reviews(source, now_ms())
            yield source
    elif reading.format == Format.MARKDOWN:
        with open_vault(path, entry.file_name) as vault:
            yield markdown_source(entry, vault, reading.options, on_step)
    elif reading.format == Format.HIGHLIGHTS:
        highlights = read_kindle(read_text(path), warnings := Warnings())
        yield highlights_source(entry, highlights, reading.options, warnings)
    else:
        yield _read_tables(entry, read_tables(path, reading.options), reading)


def _read_tables(entry: Import, tables: list[Table], reading: Reading) -> Source:
    user, options = entry.owner, reading.options
    if not (options.separator or options.row_separator) and (header := readwise_header(tables[0])):
        reading.format = Format.HIGHLIGHTS
        return highlights_source(entry, read_readwise(tables[0], header), options, tables[0].warnings)
    reading.table, reading.log = tables[0], find_log_layout(tables[0])
    if reading.log:
        source = read_log(_joined_logs(tables, reading.log), reading.log, user.calendar, options.three_button)
        source.histories = separate_from_unrelated_cards(user, list(source.histories), source.warnings)
        warn_of_future_reviews(source, now_ms())
        return source
    reading.options = with_table_defaults(options, tables[0], entry.file_name)
    reading.sheets = read_sheets(user, tables, reading.options)
    return notes_source(entry, reading.sheets, reading.options)


def _joined_logs(tables: list[Table], layout: LogLayout) -> Table:
    """Return a review log that is continued on further sheets as one table."""
    first, continued = tables[0], list[Row]()
    for table in tables[1:]:
        if (other := find_log_layout(table)) and other.columns == layout.columns:
            continued += list(table.rows())[other.first_row :]
        else:
            first.warnings.count(
                "Sheets left out because their columns differ from the first sheet’s", table.sheet
            )
    return Table(lambda: iter([*first.rows(), *continued]), first.warnings) if continued else first

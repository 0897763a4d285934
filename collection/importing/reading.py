"""Opens an uploaded file as records, in the same way for its preview and its import."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from collection.formats.future_reviews import warn_of_future_reviews
from collection.formats.opening import is_anki_file, open_anki_file, read_tables
from collection.formats.options import ImportOptions
from collection.formats.records import Source
from collection.formats.tables.review_log import LogLayout, find_log_layout, read_log
from collection.formats.tables.table import Row, Table
from collection.importing.log_ids import separate_from_unrelated_cards
from collection.importing.tables import Sheet, notes_source, read_sheets, with_table_defaults
from collection.importing.uploads import upload_path
from core.basics.days import now_ms
from core.models import Import


@dataclass
class Reading:
    """Says how far a file could be read. The preview shows this even if a later step refuses the file."""

    options: ImportOptions
    is_anki_file: bool = True
    table: Table | None = None  # This is a text table, or the first sheet of a workbook.
    log: LogLayout | None = None
    sheets: list[Sheet] = field(default_factory=list)


@contextmanager
def open_upload(entry: Import, reading: Reading) -> Iterator[Source]:
    """Yield the file's records, and fill in `reading` on the way."""
    path, user = upload_path(entry), entry.owner
    if is_anki_file(path):
        with open_anki_file(path, user.calendar) as source:
            warn_of_future_reviews(source, now_ms())
            yield source
        return
    reading.is_anki_file = False
    tables = read_tables(path, reading.options)
    reading.table, reading.log = tables[0], find_log_layout(tables[0])
    if reading.log:
        source = read_log(
            _joined_logs(tables, reading.log), reading.log, user.calendar, reading.options.three_button
        )
        source.histories = separate_from_unrelated_cards(user, list(source.histories), source.warnings)
        warn_of_future_reviews(source, now_ms())
        yield source
    else:
        reading.options = with_table_defaults(reading.options, tables[0], entry.file_name)
        reading.sheets = read_sheets(user, tables, reading.options)
        yield notes_source(entry, reading.sheets, reading.options)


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

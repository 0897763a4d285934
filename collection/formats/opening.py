"""Detects a file's format from its content, and opens the file with the matching reader."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from collection.formats import limits
from collection.formats.anki.media_references import with_exact_media_names
from collection.formats.anki.package import DATABASES, SQLITE_MAGIC, Package
from collection.formats.anki.reader import open_collection
from collection.formats.archives import ZIP_MAGIC, open_zip
from collection.formats.detection import Format, format_of_text
from collection.formats.markdown.vault import Vault, is_hidden, is_markdown_name
from collection.formats.options import ImportOptions
from collection.formats.records import UNSUPPORTED_MESSAGE, BadFile, Source
from collection.formats.tables.table import Table
from collection.formats.tables.text import read_text, read_text_table
from collection.formats.tables.xlsx import WORKBOOK, read_xlsx_tables
from core.basics.days import StudyCalendar

_READABLE_ENDINGS = (".apkg", ".colpkg", ".csv", ".tsv", ".xlsx")
_SMALL_TEXT_BYTES, _SMALL_ARCHIVE_BYTES = 50_000, 300_000


def is_anki_file(path: Path) -> bool:
    """Return whether the file is an Anki package or collection."""
    if not _starts_with(path, ZIP_MAGIC):
        return _starts_with(path, SQLITE_MAGIC)
    with open_zip(path) as archive:
        return any(name in archive.NameToInfo for name in ("meta", *DATABASES.values()))


@contextmanager
def open_anki_file(path: Path, calendar: StudyCalendar) -> Iterator[Source]:
    with TemporaryDirectory() as folder:
        database = Path(folder, "collection")
        if _starts_with(path, SQLITE_MAGIC):
            limits.check_size("The collection", path.stat().st_size, limits.DATABASE_BYTES)
            with open_collection(shutil.copyfile(path, database), calendar) as source:
                yield source
            return
        with open_zip(path) as archive:
            package = Package(archive)
            package.extract_database(database)
            with open_collection(database, calendar) as source:
                source.media = package.media(source.warnings)
                source.notes = with_exact_media_names(source.notes, source.media, source.warnings)
                yield source


def format_of(path: Path, file_name: str, options: ImportOptions) -> Format:
    """Readwise's file counts as a table here. Any text is a table if the learner has named a separator."""
    if is_anki_file(path):
        return Format.ANKI
    if _starts_with(path, ZIP_MAGIC):
        with open_zip(path) as archive:
            names = [PurePosixPath(name.replace("\\", "/")) for name in archive.namelist()]
        notes = [name for name in names if is_markdown_name(name.name) and not is_hidden(str(name))]
        # A README does not make a workbook or a zipped deck a folder of Markdown.
        has_other_file = any(
            name.suffix.lower() in _READABLE_ENDINGS or name.name in DATABASES.values() for name in names
        )
        is_markdown = any(name.stem.lower() != "readme" or not has_other_file for name in notes)
        return Format.MARKDOWN if is_markdown else Format.TABLE
    if options.separator or options.row_separator:
        return Format.TABLE
    return format_of_text(read_text(path), file_name)


@contextmanager
def open_vault(path: Path, file_name: str) -> Iterator[Vault]:
    if _starts_with(path, ZIP_MAGIC):
        with open_zip(path) as archive:
            yield Vault.of_archive(archive, path.stat().st_size)
    else:
        limits.check_size("A Markdown file", path.stat().st_size, limits.MARKDOWN_FILE_BYTES)
        yield Vault.of_text(file_name, read_text(path))


def read_tables(path: Path, options: ImportOptions) -> list[Table]:
    """Return the one table of a text file, or the sheets of a workbook."""
    if not _starts_with(path, ZIP_MAGIC):
        return [read_text_table(read_text(path), options.separator, options.row_separator)]
    with open_zip(path) as archive:
        if WORKBOOK not in archive.NameToInfo:
            raise BadFile(_why_unsupported(archive.namelist()))
        return read_xlsx_tables(path, archive, options.sheet)


def is_small_file(path: Path) -> bool:
    """Return whether the file can be read in a fraction of a second. No Anki file counts as such."""
    if is_anki_file(path):
        return False
    if not _starts_with(path, ZIP_MAGIC):
        return path.stat().st_size <= _SMALL_TEXT_BYTES
    with open_zip(path) as archive:
        markdown = sum(entry.file_size for entry in archive.filelist if is_markdown_name(entry.filename))
        return (
            markdown <= _SMALL_TEXT_BYTES
            and sum(each.file_size for each in archive.filelist) <= _SMALL_ARCHIVE_BYTES
        )


def _why_unsupported(members: list[str]) -> str:
    for member in map(PurePosixPath, members):
        if member.name in DATABASES.values():
            return (
                f"This ZIP archive has Anki’s files inside the folder “{member.parent}”. "
                "Import the original package, or zip the files without their folder."
            )
    for member in map(PurePosixPath, members):
        if member.suffix.lower() in _READABLE_ENDINGS and not member.name.startswith("."):
            return f"This is a ZIP archive that holds “{member.name}”. Unpack it, and import that file."
    return UNSUPPORTED_MESSAGE


def _starts_with(path: Path, magic: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(magic)) == magic

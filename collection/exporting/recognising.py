"""Recognises srsweb's own exports, which are the only files that a new export may replace."""

from pathlib import Path
from zipfile import BadZipFile, ZipFile

from collection.formats.anki.package import DATABASES
from collection.formats.tables.review_log import FSRS_COLUMNS
from core.basics.output_files import starts_with

_FIRST_TEXT = {
    "text": "#separator:tab\n#html:true\n#guid column:1\n#notetype column:2\n#deck column:3\n",
    "log": ",".join(FSRS_COLUMNS) + "\n",
    "spreadsheet": '\ufeff"guid","note type","deck",',
}


def is_export(format: str, path: Path) -> bool:
    if format in _FIRST_TEXT:
        return starts_with(path, _FIRST_TEXT[format])
    try:
        with ZipFile(path) as archive:
            names = {name for name in archive.namelist() if not name.isdecimal()}
    except BadZipFile:
        return False
    # The packages and backups that Anki writes have more members than these two.
    return "account.json" in names if format == "account" else names == {DATABASES[2], "media"}

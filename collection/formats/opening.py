"""Tells files apart by their content."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from collection.formats import limits
from collection.formats.anki.package import DATABASES, SQLITE_MAGIC, Package, open_zip
from collection.formats.anki.reader import open_collection
from collection.formats.records import BadFile, Source
from core.days import StudyCalendar

_FOREIGN = "This is not a file that srsweb can read. It takes Anki packages and collections."


@contextmanager
def open_source(path: Path, calendar: StudyCalendar) -> Iterator[Source]:
    with path.open("rb") as file:
        magic = file.read(len(SQLITE_MAGIC))
    with TemporaryDirectory() as folder:
        database = Path(folder, "collection")
        if magic == SQLITE_MAGIC:
            limits.check_size("The collection", path.stat().st_size, limits.DATABASE_BYTES)
            with open_collection(shutil.copyfile(path, database), calendar) as source:
                yield source
        elif magic.startswith(b"PK\3\4"):
            with open_zip(path) as archive:
                if not {"meta", *DATABASES.values()} & archive.NameToInfo.keys():
                    raise BadFile(_FOREIGN)
                package = Package(archive)
                package.extract_database(database)
                with open_collection(database, calendar) as source:
                    source.media = package.media(source.warnings)
                    yield source
        else:
            raise BadFile(_FOREIGN)

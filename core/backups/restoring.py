"""Restores a backup into an empty site.

The backup may come from another database engine or an earlier release.
"""

import json
import re
import zlib
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Model

from core.backups import media_folder
from core.backups.rows import read_rows
from core.backups.schema import applied_migrations, known_migrations, models_after, rebuild_empty
from core.backups.sequences import continue_after
from core.backups.writing import FORMAT, MANIFEST, Report, needed_files, totals
from core.basics.errors import UserError
from core.text.plain import counted
from core.writes.sql import insert_rows

_MEDIA_NAME = re.compile(r"files(/\w+)+")  # No such path leads out of the data folder.


def restore_backup(path: Path, report: Report = lambda *_: None) -> dict[str, Any]:
    """Restore the backup, and return its row counts and any warnings.

    The tables get the schema of the release that made the backup, so the caller must migrate them afterwards.
    If restoring fails, the site stays empty.
    """
    try:
        with ZipFile(path) as archive:
            return _restore(archive, path.parent, report)
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError):
        raise UserError(f"{path} is not a backup made by srsweb, or is damaged or cut off.") from None
    except (DataError, IntegrityError) as error:
        raise UserError(f"The database cannot store a row of {path}: {str(error).splitlines()[0]}") from None


def _restore(archive: ZipFile, folder: Path, report: Report) -> dict[str, Any]:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] != FORMAT or not set(map(tuple, manifest["migrations"])) <= known_migrations():
        raise UserError(
            f"srsweb {manifest['srsweb']} made this backup. Upgrade to that release or a later one."
        )
    migrations = {(app, name) for app, name in manifest["migrations"]}
    _check_site_is_empty()
    rebuild_empty(migrations)
    tables = models_after(migrations)
    with transaction.atomic():
        _load(archive, tables, manifest["rows"], report)
        continue_after(tables, manifest.get("last_ids", {}))  # Release 0.1.0 did not record them.
        if feeds := tables.get("core_changefeed"):
            # The restored site will reuse revision numbers that readers of the change feed have already seen.
            # A new UUID makes those readers reload.
            feeds._base_manager.update(uuid=uuid4())
        connection.check_constraints()
        if has_media_beside := media_folder.LIST in archive.namelist():
            report(0, "Copying media")
            listed = json.loads(archive.read(media_folder.LIST))
            media_folder.restore(folder, filter(_MEDIA_NAME.fullmatch, listed))
        _unpack_files(archive, report)
    # Without ANALYZE, PostgreSQL would plan queries as if the tables were empty until autovacuum runs.
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")
    missing = sum(not (settings.DATA_DIR / name).exists() for name in needed_files(tables))
    warning = f"Missing from both the backup and the data folder: {counted(missing, 'media file')}."
    if has_media_beside:
        warning += (
            f" A nightly backup keeps its media in the folder {media_folder.NAME}. Put that folder beside "
            "the backup, and restore it again into a new, empty site."
        )
    return totals(manifest["rows"]) | {"warnings": [warning] if missing else []}


def _check_site_is_empty() -> None:
    applied = applied_migrations()
    users = models_after(applied & known_migrations()).get("core_user")
    if not applied <= known_migrations() or (users and users._base_manager.exists()):
        raise UserError(
            "This site is not empty. Give SRSWEB_DATA_DIR a new folder, or DATABASE_URL a new database."
        )


def _load(archive: ZipFile, tables: dict[str, type[Model]], counts: dict[str, int], report: Report) -> None:
    done, total = 0, sum(counts.values())
    for table, model in tables.items():
        with archive.open(f"tables/{table}.jsonl") as source:
            columns, batches = read_rows(model, source)
            for batch in batches:
                report(done / total, "Filling the database")
                insert_rows(model, columns, batch)
                done += len(batch)


def _unpack_files(archive: ZipFile, report: Report) -> None:
    # The secret key is unpacked last, so that an earlier failure leaves the site's current key in place.
    members = [member for member in archive.infolist() if member.filename.startswith("data/")]
    for number, member in enumerate(sorted(members, key=lambda each: each.filename == "data/secret-key")):
        report(number / len(members), "Unpacking files")
        member.filename = member.filename.removeprefix("data/")
        if member.filename.startswith(("files/", "weights/")) or member.filename == "secret-key":
            archive.extract(member, settings.DATA_DIR)

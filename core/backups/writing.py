"""Writes a consistent snapshot of the site to a backup file, without blocking learners who are studying."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from core.backups import media_folder
from core.backups.rows import write_rows
from core.backups.schema import applied_migrations, known_migrations, models_after
from core.backups.sequences import last_ids
from core.basics.errors import UserError
from core.media.store import blob_deletion_lock, blob_path

FORMAT, MANIFEST = 1, "backup.json"
Report = Callable[[float, str], None]


class Media(Enum):
    """Says where a backup puts the media files."""

    INSIDE = auto()
    BESIDE = auto()  # They go to the `media_folder`, which the backups of one folder share.
    LEFT_OUT = auto()


def write_backup(
    path: Path, *, media: Media = Media.INSIDE, report: Report = lambda *_: None
) -> dict[str, Any]:
    """Write a backup and return a summary. An existing file is replaced only when the new one is complete."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        # Only the owner may read the file, because it contains password hashes and the secret key.
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                summary = _write_archive(archive, path.parent, media, report)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return {"file": str(path), "size": path.stat().st_size} | summary


def is_backup(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except BadZipFile:
        return False


def needed_files(tables: dict[str, type[Model]]) -> list[str]:
    """Return the media files and pending uploads that rows refer to, as paths within the data folder."""
    pending_imports = tables["core_import"]._base_manager.filter(job__isnull=False, job__finished_at=None)
    return [
        *media_files(tables),
        *(f"files/{name}" for name in pending_imports.values_list("upload", flat=True)),
    ]


def media_files(tables: dict[str, type[Model]]) -> list[str]:
    # The backups of earlier releases have no table of removed media.
    with_media = [tables[name] for name in ("core_mediafile", "core_removedmedia") if name in tables]
    digests = {d for table in with_media for d in table._base_manager.values_list("digest", flat=True)}
    return [f"files/{blob_path(digest)}" for digest in sorted(digests)]


def _write_archive(archive: ZipFile, folder: Path, media: Media, report: Report) -> dict[str, Any]:
    with blob_deletion_lock():
        with _snapshot():
            if not (migrations := applied_migrations()) <= known_migrations():
                raise UserError(
                    "A later release of srsweb has used this database. Use that release to back it up."
                )
            tables, counts = models_after(migrations), dict[str, int]()
            for table, model in sorted(tables.items()):
                report(len(counts) / len(tables), "Copying the database")
                with archive.open(f"tables/{table}.jsonl", "w", force_zip64=True) as target:
                    counts[table] = write_rows(model._base_manager.all(), target)
            ids = last_ids(tables)
            names = [] if media == Media.LEFT_OUT else needed_files(tables)
            beside = set(media_files(tables) if media == Media.BESIDE else ())
        weights = (path.relative_to(settings.DATA_DIR) for path in settings.DATA_DIR.glob("weights/*.npz"))
        names += ["secret-key", *(path.as_posix() for path in weights)]
        warnings = []
        for number, name in enumerate(names):
            report(number / len(names), "Copying files")
            try:
                if name in beside:
                    media_folder.add(folder, name)
                else:
                    # Media formats are already compressed, so the files are stored as they are.
                    archive.write(settings.DATA_DIR / name, f"data/{name}", ZIP_STORED)
            except FileNotFoundError:
                warnings.append(f"{name} is missing from the data folder.")
    if beside:
        archive.writestr(media_folder.LIST, json.dumps(sorted(beside)))
    manifest = {
        "format": FORMAT,
        "srsweb": version("srsweb"),
        "made_at": timezone.now().isoformat(),
        "migrations": sorted(migrations),
        "rows": counts,
        "last_ids": ids,
    }
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return totals(counts) | {"warnings": warnings}


def totals(rows: dict[str, int]) -> dict[str, Any]:
    tables = {"users": "core_user", "cards": "core_card", "reviews": "core_review", "media": "core_mediafile"}
    return {name: rows[table] for name, table in tables.items()}


@contextmanager
def _snapshot() -> Iterator[None]:
    """Run the block in a transaction that reads a consistent snapshot and does not block writers."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        connection.cursor().execute("BEGIN DEFERRED")  # `atomic` would take the write lock.
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")

"""The folder in which nightly backups share their media. Each file is named by its hash, and copied once."""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from django.conf import settings

NAME = "nightly-media"
LIST = "media.json"  # A backup lists here the files that it needs, as paths within the data folder.


def path_of(backup_folder: Path, name: str) -> Path:
    digest = PurePosixPath(name).name
    return backup_folder / NAME / digest[:2] / digest


def add(backup_folder: Path, name: str) -> None:
    source, target = settings.DATA_DIR / name, path_of(backup_folder, name)
    # If the site has lost a file, the copy stays as it is.
    if not target.exists() or (source.exists() and target.stat().st_size != source.stat().st_size):
        _copy(source, target)


def restore(backup_folder: Path, names: Iterable[str]) -> None:
    for name in names:
        if (source := path_of(backup_folder, name)).exists():
            _copy(source, settings.DATA_DIR / name)


def delete_unlisted(backup_folder: Path) -> None:
    """Delete the files that no backup in the folder lists. A backup that was renamed counts too."""
    listed: set[Path] = set()
    for backup in backup_folder.glob("*.zip"):
        try:
            with ZipFile(backup) as archive:
                names = json.loads(archive.read(LIST)) if LIST in archive.namelist() else []
        except BadZipFile:
            continue  # A damaged backup cannot be restored, so it needs no media.
        listed.update(path_of(backup_folder, name) for name in names)
    for path in (backup_folder / NAME).glob("*/*"):
        if path not in listed:
            path.unlink()


def _copy(source: Path, target: Path) -> None:
    """The target gets its name only when it is complete."""
    partial = target.with_name(f".{target.name}.partial")
    with source.open("rb") as content:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
    partial.replace(target)

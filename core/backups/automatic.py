"""Writes a backup automatically each night and before each database upgrade."""

import logging
import shutil
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

from core.backups import media_folder
from core.backups.writing import Media, write_backup
from core.basics.errors import UserError
from core.models import MediaFile, User
from core.writes.failures import RESERVE_BYTES

logger = logging.getLogger(__name__)

_UPGRADE_BACKUPS_KEPT = 3


def nightly_backups() -> list[Path]:
    """Return the paths of the nightly backups, oldest first."""
    return sorted(settings.BACKUP_DIR.glob("nightly-????-??-??.zip"))


def back_up_nightly(now: datetime) -> None:
    """Write the backup for the first admin's current study day, unless it exists.

    This is called throughout the day, so a server that is off at night makes its backup after it starts.
    """
    first = User.objects.order_by("-is_admin", "pk").first()
    if not settings.NIGHTLY_BACKUPS or not first:
        return
    day = (now.astimezone(first.calendar.zone) - timedelta(hours=first.rollover_hour)).date()
    path = settings.BACKUP_DIR / f"nightly-{day}.zip"
    try:
        with FileLock(settings.DATA_DIR / "nightly.lock", timeout=0):
            if not path.exists():
                _write(path, Media.BESIDE, expected_bytes=_expected_size())
                _keep_last(settings.NIGHTLY_BACKUPS, nightly_backups())
                media_folder.delete_unlisted(settings.BACKUP_DIR)
    except Timeout:
        pass  # Another worker is already writing the backup.
    except (UserError, OSError) as error:
        logger.error("The nightly backup failed: %s", error)


def back_up_before_upgrade(now: datetime) -> Path:
    """Write a backup and return its path. Media files are left out because migrations do not change them."""
    path = settings.BACKUP_DIR / f"before-upgrade-{now:%Y-%m-%d-%H%M%S}.zip"
    _write(path, Media.LEFT_OUT)
    return path


def drop_old_upgrade_backups() -> None:
    """Delete all but the latest backups that were made before upgrades.

    Call this only after a migration has succeeded. Otherwise, repeated failures would delete the backup that
    was made before the first attempt.
    """
    _keep_last(_UPGRADE_BACKUPS_KEPT, sorted(settings.BACKUP_DIR.glob("before-upgrade-*.zip")))


def _expected_size() -> int:
    """Return the size of the last backup, plus that of the media files that have not been copied yet."""
    files = MediaFile.objects.values_list("digest", "size").distinct()
    new = sum(
        size for digest, size in files if not media_folder.path_of(settings.BACKUP_DIR, digest).exists()
    )
    return new + sum(path.stat().st_size for path in nightly_backups()[-1:])


def _write(path: Path, media: Media, *, expected_bytes: int = 0) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for partial_file in path.parent.glob(f".{path.name.partition('-')[0]}-*.partial"):
        partial_file.unlink()
    if shutil.disk_usage(path.parent).free < expected_bytes + RESERVE_BYTES:
        raise UserError(f"There is not enough free disk space in {path.parent}.")
    summary = write_backup(path, media=media)
    logger.info("Wrote %s, of %s bytes.", path, summary["size"])
    for warning in summary["warnings"]:
        logger.warning(warning)


def _keep_last(count: int, paths: list[Path]) -> None:
    for path in paths[:-count]:
        path.unlink()

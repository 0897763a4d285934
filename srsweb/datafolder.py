"""Manages the data folder, in which a default installation stores all its files."""

import os
import secrets
import shutil
import stat
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

_TEMPORARY = "tmp"
_PRIVATE_ENTRIES = ("srsweb.sqlite3*", "broker.sqlite3*", "secret-key", "files", "backups", "weights")


def open_data_folder(folder: Path) -> str:
    """Create the folder if need be, and return the site's secret key.

    From here on, only the owner can read the files that this process creates, in this folder or elsewhere.
    """
    os.umask(0o077)
    key_file = folder / "secret-key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / _TEMPORARY).mkdir(mode=0o700, exist_ok=True)
        _close_to_others(folder)
        with FileLock(folder / "secret-key.lock"):
            # The file is empty if an earlier process was killed before it wrote the key.
            if not key_file.exists() or not key_file.stat().st_size:
                key_file.touch(mode=0o600)
                key_file.write_text(secrets.token_urlsafe(50))
            return key_file.read_text()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use {folder} as the data folder: {error.strerror}. SRSWEB_DATA_DIR can name another."
        ) from error


def _close_to_others(folder: Path) -> None:
    """Restrict a folder that was made by hand, and the files that an earlier release left readable in it."""
    for path in (folder, *(path for pattern in _PRIVATE_ENTRIES for path in folder.glob(pattern))):
        # Another user may own the path, its file system may have no modes, or SQLite may have removed it.
        with suppress(OSError):
            mode = stat.S_IMODE(path.stat().st_mode)
            if mode & 0o077 and not mode & stat.S_ISVTX:  # A sticky folder, such as /tmp, is shared.
                path.chmod(mode & ~0o077)


def keep_working_files_in(folder: Path) -> None:
    """Make the libraries in this process put their temporary files and caches in the data folder."""
    # The system's temporary folder is often small and held in memory, while an upload can be several
    # gigabytes.
    tempfile.tempdir = str(folder / _TEMPORARY)
    # numba caches compiled code beside the source or in the home folder, and fails if both are read-only.
    if not os.access(Path(__file__).parent, os.W_OK):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(folder / "compiled"))


def delete_temporary_files(folder: Path, *, before: datetime) -> None:
    """Delete temporary files last modified before `before`.

    Processes that are killed leave such files behind.
    """
    # The pattern leaves out the folder `pymp-…`, which a worker uses for as long as it runs.
    for path in (folder / _TEMPORARY).glob("tmp*"):
        with suppress(FileNotFoundError):  # Another process may remove its own file during this loop.
            if path.stat().st_mtime < before.timestamp():
                remove = shutil.rmtree if path.is_dir() else Path.unlink
                remove(path)

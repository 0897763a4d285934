"""The folder that holds everything a default installation stores."""

import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def open_data_folder(folder: Path) -> str:
    """Create the folder if need be, and return the site's secret key."""
    key_file = folder / "secret-key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "secret-key.lock"):
            if not key_file.exists() or not key_file.stat().st_size:  # Empty if its writer was cut off.
                key_file.touch(mode=0o600)
                key_file.write_text(secrets.token_urlsafe(50))
            return key_file.read_text()
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot use {folder} as the data folder: {error.strerror}.") from error

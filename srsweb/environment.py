"""Reads and validates environment variables. Each error message names the variable that is wrong."""

import logging
import os
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
import tzlocal
from django.core.exceptions import ImproperlyConfigured


def data_folder(name: str) -> Path:
    try:
        return Path(os.environ.get(name) or platformdirs.user_data_dir("srsweb")).expanduser().resolve()
    except RuntimeError:
        raise ImproperlyConfigured(
            f"{name} must name a folder, since this user has no home folder."
        ) from None


def machine_zone_name() -> str | None:
    """Return the name of the machine's time zone. Call this before Django sets TZ to its own `TIME_ZONE`."""
    try:
        return tzlocal.get_localzone_name()
    except (LookupError, OSError, ValueError):
        return None


def whole_number(name: str, default: int) -> int:
    if not (given := os.environ.get(name, "").strip() or str(default)).isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not “{given}”.")
    return int(given)


def log_level(name: str) -> str:
    if (given := os.environ.get(name, "").upper() or "WARNING") not in logging.getLevelNamesMapping():
        raise ImproperlyConfigured(f"{name} must be DEBUG, INFO, WARNING or ERROR, not “{given}”.")
    return given


def site_address(name: str) -> str:
    given = os.environ.get(name, "").strip().rstrip("/")
    parts = urlsplit(given)
    if given and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise ImproperlyConfigured(f"{name} must be like https://cards.example.org, without a path.")
    return parts.geturl()

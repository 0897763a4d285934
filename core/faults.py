"""Tells a fault of the machine from a fault of the program."""

import errno
import shutil

import psycopg
from django.conf import settings
from django.db import InterfaceError

from core.errors import UserError

DISK_FULL = "The server’s disk is full."
RESERVE_BYTES = 100 * 2**20  # For answers, and for taking back the work that ran out of room.


def check_room(needed_bytes: int = 0) -> None:
    if shutil.disk_usage(settings.DATA_DIR).free < needed_bytes + RESERVE_BYTES:
        raise UserError(DISK_FULL)


def is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    cause = error and error.__cause__  # Django wraps the driver's error.
    return isinstance(cause, psycopg.errors.DiskFull) or _sqlite_name(cause) == "SQLITE_FULL"


def is_database_away(error: BaseException | None) -> bool:
    """Whether it is restarting, out of reach or busy, so that the same work may succeed soon."""
    cause = error and error.__cause__
    if isinstance(cause, psycopg.OperationalError):
        return cause.sqlstate is None or cause.sqlstate.startswith(("08", "57P"))
    return isinstance(error, InterfaceError) or _sqlite_name(cause).startswith("SQLITE_BUSY")


def _sqlite_name(error: BaseException | None) -> str:
    return getattr(error, "sqlite_errorname", "")

"""Recognises errors that are caused by a full disk or an unavailable database rather than by a bug."""

import errno
import shutil

from django.conf import settings
from django.db import InterfaceError, OperationalError

from core.basics.errors import UserError

DISK_FULL = "The server’s disk is full."
# This much disk space is kept free for recording answers and for rolling back work that ran out of space.
RESERVE_BYTES = 100 * 2**20
# psycopg's errors are recognised by their codes, because psycopg cannot be imported without libpq.
_POSTGRESQL_DISK_FULL = "53100"


def check_disk_space(needed_bytes: int = 0) -> None:
    if shutil.disk_usage(settings.DATA_DIR).free < needed_bytes + RESERVE_BYTES:
        raise UserError(DISK_FULL)


def is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    cause = error and error.__cause__  # Django wraps the driver's error.
    return getattr(cause, "sqlstate", None) == _POSTGRESQL_DISK_FULL or _sqlite_name(cause) == "SQLITE_FULL"


def is_database_unavailable(error: BaseException | None) -> bool:
    """Return whether the error means that the database is restarting, unreachable or busy.

    In those cases, the same work may succeed if it is retried soon.
    """
    cause = error and error.__cause__
    if isinstance(error, OperationalError) and hasattr(cause, "sqlstate"):
        code: str | None = getattr(cause, "sqlstate", None)
        return code is None or code.startswith(("08", "57P"))
    return isinstance(error, InterfaceError) or _sqlite_name(cause).startswith("SQLITE_BUSY")


def _sqlite_name(error: BaseException | None) -> str:
    return getattr(error, "sqlite_errorname", "")

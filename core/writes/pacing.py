"""Decides how long bulk work may hold the lock before it lets others write.

SQLite has one lock for the whole site, and does not tell its holder that others are waiting. So every
other writer touches a file before it waits. While that file is old, bulk work can run in long
transactions with short pauses. `benchmarks.pacing` measures how much time this saves.
"""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import connection

_ALONE_AFTER_S = 10  # Someone who is studying answers about this often.


class Pace(NamedTuple):
    hold_s: float  # One chunk should take this long.
    largest_scale: float  # A chunk may grow to this many times its usual size.
    pause_share: float  # On SQLite, the lock is then left free for this share of the time that it was held.


_PACE_WHEN_CONTENDED = Pace(hold_s=0.04, largest_scale=1, pause_share=1)
# Each commit rewrites many index pages, so fewer commits are faster. The pauses let logins and heartbeats in.
_PACE_WHEN_ALONE = Pace(hold_s=0.3, largest_scale=8, pause_share=0.1)


def announce_writer() -> None:
    """Tell bulk work in every process that someone else wants to write."""
    if connection.vendor == "sqlite":
        with suppress(OSError):
            last_writer_file().touch()


def current_pace() -> Pace:
    if connection.vendor != "sqlite":
        return _PACE_WHEN_CONTENDED
    try:
        is_alone = time.time() - last_writer_file().stat().st_mtime > _ALONE_AFTER_S
    except FileNotFoundError:
        is_alone = True
    return _PACE_WHEN_ALONE if is_alone else _PACE_WHEN_CONTENDED


def last_writer_file() -> Path:
    return Path(settings.DATA_DIR, "last-writer")

"""Splits bulk work into short transactions, so that answers can be saved in between."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from typing import TypeVar

from django.db import connection

from core.models import User
from core.writes.pacing import current_pace
from core.writes.writer import Writer, writing

_Item = TypeVar("_Item")
_SMALLEST_SCALE = 0.1


class Chunks:
    """Opens one transaction after another for a learner, and adjusts their size to how long they take."""

    def __init__(self, user: User) -> None:
        self._user = user
        self._held_s = self._freed_at = 0.0
        self._scale: float | None = None

    def size(self, usual: int) -> int:
        """Return the next chunk's size, based on how long the last one took. Call this once per chunk."""
        pace = current_pace()
        wanted = self._scale * pace.hold_s / max(self._held_s, pace.hold_s / 2) if self._scale else 1
        self._scale = min(max(wanted, _SMALLEST_SCALE), pace.largest_scale)
        return ceil(usual * self._scale)

    def batches(self, items: Sequence[_Item], usual: int) -> Iterator[tuple[float, Sequence[_Item]]]:
        """Yield the share of the items that is done, and the items for the next chunk."""
        done = 0
        while batch := items[done : done + self.size(usual)]:
            yield done / len(items), batch
            done += len(batch)

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """Open the next transaction. SQLite does not queue waiting writers, so there a pause comes first."""
        if connection.vendor == "sqlite":
            pause_s = self._held_s * current_pace().pause_share
            time.sleep(max(0.0, self._freed_at + pause_s - time.monotonic()))
        with writing(self._user, is_bulk_work=True) as writer:
            began = time.monotonic()
            yield writer
        self._freed_at = time.monotonic()
        self._held_s = self._freed_at - began

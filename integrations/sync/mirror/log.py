"""Reads and writes the mirror's review log, which is stored in blocks of consecutive ids."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import zstandard
from django.db.models import QuerySet, Sum

from integrations.sync.models import LogBlock, Mirror
from integrations.sync.wire.collection_file import LOG_COLUMNS, LogRows, as_log_rows
from integrations.sync.wire.rows import I64

ID, CARD, USN = map(LOG_COLUMNS.index, ("id", "cid", "usn"))
ROWS_PER_BLOCK = 1000


def pack(rows: LogRows) -> bytes:
    return zstandard.compress(rows.astype("<i8").T.tobytes(), 1)  # Columns compress better than rows.


def unpack(packed: bytes | memoryview) -> LogRows:
    if not packed:
        return as_log_rows([])
    return np.frombuffer(zstandard.decompress(packed), "<i8").reshape(len(LOG_COLUMNS), -1).T


def blocks_of(mirror: Mirror) -> QuerySet[LogBlock]:
    return LogBlock.objects.owned_by(mirror.pk).filter(generation=mirror.generation).order_by("first_id")


def count_rows(mirror: Mirror) -> int:
    return int(blocks_of(mirror).aggregate(rows=Sum("count", default=0))["rows"])


def as_blocks(
    mirror: Mirror, generation: int, rows: LogRows, first_id: int = I64.start
) -> Iterator[LogBlock]:
    """Split rows with distinct ids into unsaved blocks. The first block covers the ids from `first_id` on."""
    order = np.argsort(rows[:, ID])
    for number, indexes in enumerate(np.array_split(order, max(1, len(rows) // ROWS_PER_BLOCK))):
        part = rows[indexes]
        yield LogBlock(
            owner_id=mirror.pk,
            generation=generation,
            first_id=int(part[0, ID]) if number else first_id,
            count=len(part),
            usn=int(part[:, USN].max(initial=0)),
            rows=pack(part),
        )


class Log:
    """A cache of the log for one transaction. Changes reach the database only through `save`."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._blocks: dict[int, dict[int, list[int]]] = {}
        self._unsaved: set[int] = set()

    def get(self, row_id: int) -> list[int] | None:
        return self._block(self._first_id_for(row_id)).get(row_id)

    def add(self, row: list[int]) -> None:
        """Add the row with the current `usn`, unless its id is known."""
        if row[ID] not in (block := self._block(first_id := self._first_id_for(row[ID]))):
            block[row[ID]] = [*row[:USN], self._mirror.usn, *row[USN + 1 :]]
            self._unsaved.add(first_id)

    def remove(self, row_id: int) -> None:
        """Use this only for a row that no device has, because devices cannot be told of it."""
        del self._block(first_id := self._first_id_for(row_id))[row_id]
        self._unsaved.add(first_id)

    def save(self) -> bool:
        """Return whether anything has changed. The cache must not be used afterwards."""
        mirror = self._mirror
        for first_id in self._unsaved:
            blocks_of(mirror).filter(first_id=first_id).delete()
            rows = as_log_rows(list(self._blocks[first_id].values()))
            LogBlock.objects.bulk_create(as_blocks(mirror, mirror.generation, rows, first_id))
        return bool(self._unsaved)

    @cached_property
    def _first_ids(self) -> list[int]:
        return list(blocks_of(self._mirror).values_list("first_id", flat=True)) or [I64.start]

    def _first_id_for(self, row_id: int) -> int:
        return self._first_ids[bisect_right(self._first_ids, row_id) - 1]

    def _block(self, first_id: int) -> dict[int, list[int]]:
        if first_id not in self._blocks:
            packed = blocks_of(self._mirror).filter(first_id=first_id).values_list("rows", flat=True).first()
            self._blocks[first_id] = {row[ID]: row for row in unpack(packed or b"").tolist()}
        return self._blocks[first_id]

"""How writes keep out of each other's way."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, groupby, islice
from math import ceil
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from django.conf import settings
from django.db import connection, models, transaction

from core.models import HistoryEdition, Review, User
from core.prepared import prepared

_Item = TypeVar("_Item")

_VALUES_PER_STATEMENT = 999  # The most that every SQLite takes.
_ALONE_AFTER_S = 60


@contextmanager
def locked(user: User) -> Iterator[User]:
    """A transaction in which nobody else writes to this user's collection. Yields the user, read afresh.

    One lock per learner cannot deadlock. On SQLite the transaction itself is the lock.
    """
    if connection.vendor == "sqlite":
        with suppress(OSError):
            _bell().touch()
    with _lock(user) as user:
        yield user


@contextmanager
def _lock(user: User) -> Iterator[User]:
    with transaction.atomic():
        if not (found := _for_update(user.pk)):
            raise User.DoesNotExist
        yield found[0]


@prepared
def _for_update(user_id: int) -> models.QuerySet[User]:
    return (
        User.objects.select_related("active_parameters")
        .select_for_update(of=["self"], no_key=True)
        .filter(pk=user_id)
    )


def _bell() -> Path:
    """SQLite tells nobody that a writer waits, so a writer touches this file first."""
    return Path(settings.DATA_DIR, "last-writer")


class _Pace(NamedTuple):
    hold_s: float  # How long a chunk should take.
    largest: float  # In usual chunks.
    rest: float  # SQLite's lock is unfair, so it is left free for this share of the time that it was held.


_IN_COMPANY = _Pace(hold_s=0.04, largest=1, rest=1)
# Each commit rewrites index pages all over, so fewer are quicker. Logins and heartbeats still get in.
_ALONE = _Pace(hold_s=0.3, largest=8, rest=0.1)
_SMALLEST = 0.1


def _pace() -> _Pace:
    if connection.vendor != "sqlite":
        return _IN_COMPANY
    try:
        return _ALONE if time.time() - _bell().stat().st_mtime > _ALONE_AFTER_S else _IN_COMPANY
    except FileNotFoundError:
        return _ALONE


class ChunkedWriter:
    """Short transactions for bulk work, which hurry only while nobody else writes."""

    def __init__(self, user: User) -> None:
        self._user = user
        self._held_s = self._freed_at = 0.0
        self._scale: float | None = None

    def size(self, usual: int) -> int:
        """To be asked once before each chunk. It goes by how long the last one took."""
        pace = _pace()
        wanted = self._scale * pace.hold_s / max(self._held_s, pace.hold_s / 2) if self._scale else 1
        self._scale = min(max(wanted, _SMALLEST), pace.largest)
        return ceil(usual * self._scale)

    def batches(self, items: Sequence[_Item], usual: int) -> Iterator[tuple[float, Sequence[_Item]]]:
        """One for each chunk, with the share of the items that came before it."""
        done = 0
        while batch := items[done : done + self.size(usual)]:
            yield done / len(items), batch
            done += len(batch)

    @contextmanager
    def chunk(self) -> Iterator[User]:
        if connection.vendor == "sqlite":
            time.sleep(max(0.0, self._freed_at + self._held_s * _pace().rest - time.monotonic()))
        with _lock(self._user) as user:
            began = time.monotonic()
            yield user
        self._freed_at = time.monotonic()
        self._held_s = self._freed_at - began


def batches(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert plain values, many times as fast as `bulk_create`."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    slots = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        # Django rewrites a statement's placeholders at each call, so equal statements go in one.
        for size, equal in groupby(batches(rows, _VALUES_PER_STATEMENT // len(columns)), len):
            cursor.executemany(
                f"INSERT INTO {model._meta.db_table} ({names}) VALUES {', '.join([slots] * size)}",
                [list(chain.from_iterable(batch)) for batch in equal],
            )


def insert_owned(user: User, rows: Sequence[models.Model], *, unique: str) -> None:
    """A quicker `bulk_create` for rows of plain values and JSON. Their ids are found by a `unique` column."""
    if not rows:
        return
    model = type(rows[0])
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    plain = [field.attname for field in fields if not isinstance(field, models.JSONField)]
    encoded = [field.attname for field in fields if isinstance(field, models.JSONField)]
    plain_values = itemgetter(*plain)
    insert_rows(
        model,
        plain + encoded,
        (
            (*plain_values(row), *(None if row[name] is None else json.dumps(row[name]) for name in encoded))
            for row in map(vars, rows)
        ),
    )
    by_key = {getattr(row, unique): row for row in rows}
    stored = model._default_manager.filter(owner=user, **{f"{unique}__in": by_key})
    for key, pk in stored.values_list(unique, "pk"):
        by_key[key].pk = pk


def update_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Update plain values; each row ends with its id. `bulk_update` would build a CASE per column."""
    changes = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    rows = list(rows)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s", rows)
    if model is Review:  # Copies of these answers are now out of date.
        changed = Review.objects.answers().filter(pk__in=[row[-1] for row in rows])
        for owner_id in changed.values_list("owner", flat=True).distinct():
            HistoryEdition.renew(owner_id)

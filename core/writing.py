"""How writes keep out of each other's way."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, models, transaction

from core.models import User

_Item = TypeVar("_Item")


@contextmanager
def locked(user: User) -> Iterator[User]:
    """A transaction in which nobody else writes to this user's collection. Yields the user, read afresh.

    One lock per learner cannot deadlock. On SQLite the transaction itself is the lock.
    """
    with transaction.atomic():
        users = User.objects.select_related("active_parameters")
        yield users.select_for_update(of=["self"], no_key=True).get(pk=user.pk)


class ChunkedWriter:
    """Short transactions for bulk work. SQLite's lock is unfair, so it rests as long as it was held."""

    def __init__(self, user: User) -> None:
        self._user = user
        self._free_until = 0.0

    @contextmanager
    def chunk(self) -> Iterator[User]:
        if connection.vendor == "sqlite":
            time.sleep(max(0.0, self._free_until - time.monotonic()))
        with locked(self._user) as user:
            began = time.monotonic()
            yield user
        self._free_until = 2 * time.monotonic() - began


def batches(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert plain values, about six times as fast as `bulk_create`."""
    names = ", ".join(map(connection.ops.quote_name, columns))
    slots = ", ".join(["%s"] * len(columns))
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({slots})", list(rows))


def update_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Update plain values; each row ends with its id. `bulk_update` would build a CASE per column."""
    settings = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {settings} WHERE id = %s", list(rows))

"""Plain SQL for many rows at once. It does no bookkeeping, so only `Writer` and restoring a backup use it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from django.db import connection, connections, models

from core.basics.batches import batches

_VALUES_PER_STATEMENT = 999  # Every version of SQLite accepts this many.


def insert_rows(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    replacing: Sequence[str] = (),
) -> None:
    """Insert values that the database driver accepts as they are. This is much faster than `bulk_create`.

    `replacing` names the columns of a unique constraint. A stored row with the same values there is updated.
    """
    quote, on_conflict = connection.ops.quote_name, ""
    if replacing:
        changes = ", ".join(f"{name} = excluded.{name}" for name in map(quote, columns))
        on_conflict = f" ON CONFLICT ({', '.join(map(quote, replacing))}) DO UPDATE SET {changes}"
    names = ", ".join(map(quote, columns))
    slots = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        # Django rewrites a statement's placeholders on every call, so batches of equal size share one call.
        for size, equal in groupby(batches(rows, _VALUES_PER_STATEMENT // len(columns)), len):
            cursor.executemany(
                f"INSERT INTO {_table(model)} ({names}) VALUES {', '.join([slots] * size)}{on_conflict}",
                [list(chain.from_iterable(batch)) for batch in equal],
            )


def insert_instances(rows: Sequence[models.Model], replacing: Sequence[str] = ()) -> None:
    """Insert model instances whose fields hold only numbers, text and JSON. Their ids are not set."""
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
        replacing,
    )


def insert_selection(model: type[models.Model], rows: models.QuerySet[Any], columns: dict[str, Any]) -> None:
    """Run INSERT … SELECT. A column that is not given and cannot be null gets its default."""
    values = {}
    for field in model._meta.concrete_fields:
        if field.attname in columns or not (field.null or field.primary_key):
            value = columns[field.attname] if field.attname in columns else field.get_default()
            values[field.attname] = value if hasattr(value, "resolve_expression") else models.Value(value)
    select, parameters = rows.values_list(*values.values()).query.sql_with_params()
    with connection.cursor() as cursor:
        names = ", ".join(map(connection.ops.quote_name, values))
        cursor.execute(f"INSERT INTO {_table(model)} ({names}) {select}", parameters)


def update_rows(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    increment: Sequence[str] = (),
) -> None:
    """Set the columns, and add one to those in `increment`. Each row holds its values and then its id.

    Django's `bulk_update` is much slower, because it builds a CASE expression for each column.
    """
    quote = connection.ops.quote_name
    changes = [f"{quote(name)} = %s" for name in columns]
    changes += [f"{quote(name)} = {quote(name)} + 1" for name in increment]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {_table(model)} SET {', '.join(changes)} WHERE id = %s", list(rows))


def database_values(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Iterable[Any]]
) -> Iterator[list[Any]]:
    """Convert Python values, such as dictionaries and UUIDs, to what the database driver accepts."""
    database = connections["default"]
    by_column = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_column[column] for column in columns]
    for row in rows:
        yield [field.get_db_prep_save(value, database) for field, value in zip(fields, row, strict=True)]


def _table(model: type[models.Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)

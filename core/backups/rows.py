"""Converts table rows to and from JSON Lines, in a format that is the same for every database engine."""

import base64
import json
from collections.abc import Iterable, Iterator
from datetime import date
from typing import IO, Any
from uuid import UUID

from django.db import connection, models

_ROWS_PER_BATCH = 2000
_STORED_AS_IN_JSON = (
    models.IntegerField,
    models.FloatField,
    models.BooleanField,
    models.CharField,
    models.TextField,
    models.ForeignKey,
)


def write_rows(rows: models.QuerySet[Any], target: IO[bytes]) -> int:
    """Write one line with the column names and then one line for each row. Return the number of rows."""
    fields, count = rows.model._meta.concrete_fields, 0
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text).encode
    target.write(f"{encode([field.column for field in fields])}\n".encode())
    values = rows.order_by("pk").values_list(*(field.attname for field in fields))
    # Rows with binary columns can take many megabytes each, so they are read in small batches.
    size = 20 if any(isinstance(field, models.BinaryField) for field in fields) else _ROWS_PER_BATCH
    key, batch = fields.index(rows.model._meta.pk), list(values[:size])
    # Each batch has its own query, because PostgreSQL would otherwise send the whole table at once.
    while batch:
        target.write("".join(f"{encode(row)}\n" for row in batch).encode(errors="backslashreplace"))
        count += len(batch)
        batch = list(values.filter(pk__gt=batch[-1][key])[:size])
    return count


def read_rows(model: type[models.Model], source: IO[bytes]) -> tuple[list[str], Iterator[list[list[Any]]]]:
    """Return the column names, and batches of rows whose values are ready to insert into this database."""
    columns: list[str] = json.loads(source.readline())
    fields = {field.column: field for field in model._meta.concrete_fields}
    converted = [
        (index, fields[column])
        for index, column in enumerate(columns)
        if not isinstance(fields[column], _STORED_AS_IN_JSON)
    ]

    def prepared(lines: Iterable[bytes]) -> list[list[Any]]:
        rows = [json.loads(line) for line in lines]
        for row in rows:
            for index, field in converted:
                if row[index] is not None:
                    row[index] = field.get_db_prep_save(field.to_python(row[index]), connection)
        return rows

    return columns, map(prepared, iter(lambda: source.readlines(2**20), []))


def _as_text(value: date | UUID | bytes | memoryview) -> str:
    """Encode a value that JSON lacks a type for as text that its model field's `to_python` can parse."""
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, UUID) else base64.b64encode(value).decode()

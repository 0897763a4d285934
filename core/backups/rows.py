"""Table rows as JSON Lines, the same from every database."""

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
    """The first line names the columns. Returns how many rows follow it."""
    fields, count = rows.model._meta.concrete_fields, 0
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text).encode
    target.write(f"{encode([field.column for field in fields])}\n".encode())
    values = rows.order_by("pk").values_list(*(field.attname for field in fields))
    # Tables with packed arrays have few rows, of many megabytes each.
    size = 20 if any(isinstance(field, models.BinaryField) for field in fields) else _ROWS_PER_BATCH
    key, batch = fields.index(rows.model._meta.pk), list(values[:size])
    while batch:  # A query for each batch, since PostgreSQL would send a whole table at once.
        target.write("".join(f"{encode(row)}\n" for row in batch).encode(errors="backslashreplace"))
        count += len(batch)
        batch = list(values.filter(pk__gt=batch[-1][key])[:size])
    return count


def read_rows(model: type[models.Model], source: IO[bytes]) -> tuple[list[str], Iterator[list[list[Any]]]]:
    """The columns, and batches of rows as this database takes them."""
    columns: list[str] = json.loads(source.readline())
    fields = {field.column: field for field in model._meta.concrete_fields}
    converted = [
        (place, fields[column])
        for place, column in enumerate(columns)
        if not isinstance(fields[column], _STORED_AS_IN_JSON)
    ]

    def prepared(lines: Iterable[bytes]) -> list[list[Any]]:
        rows = [json.loads(line) for line in lines]
        for row in rows:
            for place, field in converted:
                if row[place] is not None:
                    row[place] = field.get_db_prep_save(field.to_python(row[place]), connection)
        return rows

    return columns, map(prepared, iter(lambda: source.readlines(2**20), []))


def _as_text(value: date | UUID | bytes | memoryview) -> str:
    """As the field's `to_python` reads it."""
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, UUID) else base64.b64encode(value).decode()

"""Reads and restores the last id that each table gave out, which may be that of a deleted row.

Undo records, jobs and browsers refer to rows by id, so a restored site must not give such an id out again.
"""

from collections.abc import Mapping

from django.core.management.color import no_style
from django.db import connection
from django.db.models import AutoField, Model


def last_ids(tables: Mapping[str, type[Model]]) -> dict[str, int]:
    if connection.vendor == "postgresql":
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))"
    else:
        query = "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
    found = {}
    with connection.cursor() as cursor:
        for table, model in tables.items():
            if isinstance(model._meta.pk, AutoField):
                cursor.execute(query, [table])
                found[table] = cursor.fetchone()[0] or 0
    return found


def continue_after(tables: Mapping[str, type[Model]], ids: Mapping[str, int]) -> None:
    """Make each table's next id higher than those of its rows, and than its entry in `ids`."""
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
        for table, current in last_ids(tables).items():
            if (last := ids.get(table, 0)) <= current:
                continue
            if connection.vendor == "postgresql":
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])

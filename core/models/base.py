import secrets
from enum import IntEnum
from typing import Any, Self, TypeVar

from django.db import models
from django.db.models.lookups import Exact

from core.models.users import User

_Row = TypeVar("_Row", bound=models.Model)


class _NonSelectiveCondition(models.Func):
    """Wraps a condition to tell SQLite's query planner that many rows satisfy it.

    By default, SQLite assumes that an indexed value matches ten rows. It would therefore scan all of an
    owner's rows rather than look up twenty rows by id.
    """

    template, output_field = "%(expressions)s", models.BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="likelihood(%(expressions)s, 0.001)", **context)


class OwnedQuerySet(models.QuerySet[_Row]):
    def owned_by(self, user: User | int) -> Self:
        """Return the user's rows.

        Looking up another user's id in the result behaves as if it did not exist.
        """
        return self.filter(owner=user)

    def owned_by_without_index(self, user_id: int) -> Self:
        """Return the same rows as `owned_by`, but steer SQLite away from the index on the owner.

        Use this when the query has a more selective index, such as the primary key.
        """
        return self.filter(_NonSelectiveCondition(Exact(models.F("owner"), user_id)))


class Owned(models.Model):
    # This column needs no index of its own, because each table has indexes that begin with the owner.
    owner = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)

    class Meta:
        abstract = True


class Importable(Owned):
    """A row that an import may have created. Undoing that import deletes the row."""

    imported_by = models.ForeignKey(
        "core.Import", models.SET_NULL, null=True, blank=True, related_name="+", db_index=False
    )

    class Meta:
        abstract = True


class Tracked(Importable):
    """A row that the change feed reports. Only `core.writes.writer.Writer` may write it."""

    revision = models.BigIntegerField(
        db_default=0, editable=False, help_text="The owner's revision at which this row was last written."
    )

    class Meta:
        abstract = True


def choices(enum: type[IntEnum]) -> list[tuple[int, str]]:
    return [(member.value, member.name.lower()) for member in enum]


def new_source_id() -> int:
    """Return a random id by which Anki, or a later import, can recognise an exported note type or preset."""
    return 10**12 + secrets.randbelow(7 * 10**11)

import secrets
from enum import IntEnum
from typing import Any, Self, TypeVar

from django.db import models
from django.db.models.lookups import Exact

from core.models.users import User

_Row = TypeVar("_Row", bound=models.Model)


class _TrueOfMany(models.Func):
    """SQLite supposes that an indexed value has ten rows, and would sooner walk them than look up twenty."""

    template, output_field = "%(expressions)s", models.BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="likelihood(%(expressions)s, 0.001)", **context)


class OwnedQuerySet(models.QuerySet[_Row]):
    def owned_by(self, user: User | int) -> Self:
        """The one ownership lookup: through it, another user's id simply does not exist."""
        return self.filter(owner=user)

    def among_the_many_of(self, user_id: int) -> Self:
        """The same rows, for a query that has a better index to go by than the owner's."""
        return self.filter(_TrueOfMany(Exact(models.F("owner"), user_id)))


class Owned(models.Model):
    # Not indexed alone: each table's own indexes begin with the owner.
    owner = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)

    class Meta:
        abstract = True


class Importable(Owned):
    """A row that an import may have made, and that undoing the import removes."""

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
    """An id by which Anki, and a later import here, know a note type or preset again."""
    return 10**12 + secrets.randbelow(7 * 10**11)

"""Queries that every answer runs. Django takes ten times as long to build one as the database to run it."""

from collections.abc import Callable, Collection, Hashable
from copy import copy
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connections
from django.db.models import BigIntegerField, Expression, QuerySet

_Arguments = ParamSpec("_Arguments")
_Row = TypeVar("_Row")


def prepared(build: Callable[_Arguments, QuerySet[Any, _Row]]) -> Callable[_Arguments, list[_Row]]:
    """Turn a function that builds a queryset into one that fetches its rows, and builds it only once.

    Positional arguments are integers, strings, or collections of them for `__in`. `build` gets expressions in
    their place, so it cannot branch on them. Keyword arguments arrive as they are, and it runs once for each.
    """

    @lru_cache(maxsize=256)
    def statement(slots: int, **shape: Hashable) -> _Statement:
        builder: Callable[..., QuerySet[Any, _Row]] = build
        return _Statement(builder(*map(_Slot, range(slots)), **shape))

    @wraps(build)
    def fetch(*values: Any, **shape: Any) -> list[_Row]:
        return statement(len(values), **shape).fetch(values)

    return fetch


class _Slot(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(BigIntegerField())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class _Statement:
    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self._queryset = queryset
        self._compiler: Any = queryset.query.get_compiler(queryset.db)
        sql, self._parameters = self._compiler.as_sql()
        converters = self._compiler.get_converters([column for column, *_ in self._compiler.select])
        self._compiler.get_converters = lambda _: converters
        self._template = sql.replace("%%", "%%%%")  # It is formatted here, and again by the driver.

    def fetch(self, values: tuple[Any, ...]) -> list[Any]:
        """Django makes the rows as usual, through a compiler whose work is done already."""
        given = [_listed(values[p.position]) if isinstance(p, _Slot) else [p] for p in self._parameters]
        sql = self._template % tuple(", ".join(["%s"] * len(each)) for each in given)
        compiler = copy(self._compiler)
        compiler.connection = connections[compiler.using]  # Each thread has its own.
        compiler.as_sql = lambda: (sql, [value for each in given for value in each])
        queryset: Any = self._queryset.all()
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)


def _listed(value: int | str | Collection[int | str]) -> list[int | str | None]:
    """NULL equals nothing, so it stands for an empty list and for an id too large for any row to have."""
    items = [value] if isinstance(value, int | str) else value
    return [item for item in items if isinstance(item, str) or -(2**63) <= item < 2**63] or [None]

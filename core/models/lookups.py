"""Two SQL conditions that Django's built-in lookups do not provide."""

import json
from typing import Any

from django.db import connection
from django.db.models import Lookup, Q, TextField
from django.db.models.expressions import RawSQL


@TextField.register_lookup
class Like(Lookup[str]):
    """A LIKE lookup that passes its pattern to the database unescaped.

    Callers case-fold both the column and the pattern, so SQLite and PostgreSQL give the same result.
    """

    lookup_name = "like"

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        (text, text_params), (pattern, params) = (
            self.process_lhs(compiler, connection),
            self.process_rhs(compiler, connection),
        )
        return f"{text} LIKE {pattern} ESCAPE '\\'", (*text_params, *params)


def id_in(column: str, ids: list[int]) -> Q:
    """Return the condition `column IN ids`.

    Unlike `__in`, it uses one SQL parameter for any number of ids. It is also safe in a condition that users
    can repeat: before version 17, PostgreSQL tries every combination of the values of several `__in` lists on
    one indexed column, and cannot be interrupted meanwhile.
    """
    if connection.vendor == "sqlite":
        return Q(**{f"{column}__in": RawSQL("SELECT value FROM json_each(%s)", [json.dumps(ids)])})
    return Q(**{f"{column}__in": RawSQL("SELECT unnest(%s::bigint[])", [ids])})

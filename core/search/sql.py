"""Two conditions that Django's lookups lack."""

import json
from typing import Any

from django.db import connection
from django.db.models import Lookup, Q, TextField
from django.db.models.expressions import RawSQL


@TextField.register_lookup
class Like(Lookup[str]):
    """A pattern as it is given. Both sides are folded already, so the databases agree."""

    lookup_name = "like"

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        (text, text_params), (pattern, params) = (
            self.process_lhs(compiler, connection),
            self.process_rhs(compiler, connection),
        )
        return f"{text} LIKE {pattern} ESCAPE '\\'", (*text_params, *params)


def among(column: str, ids: list[int]) -> Q:
    """Like `__in`, but with one parameter however many ids there are."""
    if connection.vendor == "sqlite":
        return Q(**{f"{column}__in": RawSQL("SELECT value FROM json_each(%s)", [json.dumps(ids)])})
    return Q(**{f"{column}__in": RawSQL("SELECT unnest(%s::bigint[])", [ids])})

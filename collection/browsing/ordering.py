from collections.abc import Callable
from typing import Any

from django.db.models import Case, F, FloatField, TextField, Value, When
from django.db.models.functions import Coalesce, Lower, NullIf, Trim

from core.basics.days import DAY_MS
from core.models import User
from core.vocabulary import Phase
from scheduling.card_state.recall_sql import recall_in_sql

_KEYS: dict[str, Callable[[User, int], list[Any]]] = {
    "text": lambda *_: [Lower("note__sort_text"), F("ord")],
    "deck": lambda *_: [F("deck__folded_name")],
    "due": lambda *_: [
        Coalesce("due_ms", F("due_day") * 1.0 * DAY_MS, output_field=FloatField()),
        Case(When(phase=Phase.NEW, then="new_position")),
    ],
    "interval": lambda *_: [F("interval_days")],
    "stability": lambda *_: [F("stability")],
    "difficulty": lambda *_: [F("difficulty")],
    "retrievability": lambda user, now_ms: [recall_in_sql(user, now_ms)],
    "reps": lambda *_: [F("reps")],
    "lapses": lambda *_: [F("lapses")],
    "created": lambda *_: [F("created_ms")],
    "edited": lambda *_: [F("note__modified_ms")],
    "tags": lambda *_: [NullIf(Trim("note__folded_tags"), Value(""), output_field=TextField())],
    "note_type": lambda *_: [Lower("note__note_type__name"), F("ord")],
}
ORDERS = [sign + name for name in _KEYS for sign in ("", "-")]


def sort_keys(order: str, user: User, now_ms: int) -> list[Any]:
    """Return the `order_by` expressions for one of `ORDERS`.

    Cards without a value come last in both directions.
    """
    keys = [*_KEYS[order.removeprefix("-")](user, now_ms), F("pk")]
    return [key.desc(nulls_last=True) if order.startswith("-") else key.asc(nulls_last=True) for key in keys]

"""Replaces the whole fields in undo records of notes by patches, and drops the columns derived from them."""

import hashlib
import json
from itertools import chain, repeat
from typing import Any

from django.db import migrations

_DERIVED = ("folded_text", "folded_tags", "sort_text", "first_field_hash")


def _common_start(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return len(one) if one == other else next(differences, min(len(one), len(other)))


def _patch(old: str, new: str) -> tuple[int, int, str]:
    start = _common_start(old, new)
    end = _common_start(old[start:][::-1], new[start:][::-1])
    return start, end, old[start : len(old) - end]


def _shortened(columns: list[str], pk: int, *sides: list[Any]) -> list[Any]:
    before, after = (
        {column: value for column, value in zip(columns, side, strict=True) if column not in _DERIVED}
        for side in sides
    )
    if "fields" in after:
        before["fields"] = list(map(_patch, before["fields"], chain(after["fields"], repeat(""))))
        after["fields"] = hashlib.blake2b(json.dumps(after["fields"]).encode(), digest_size=12).hexdigest()
    return [pk, list(before.values()), list(after.values())]


def shorten_note_parts(apps: Any, editor: Any) -> None:
    parts = apps.get_model("core", "ChangePart").objects
    for pk in list(parts.filter(model="core.note").values_list("pk", flat=True)):
        part = parts.get(pk=pk)
        part.rows = [_shortened(part.columns, *row) for row in part.rows]
        part.columns = [column for column in part.columns if column not in _DERIVED]
        part.save(update_fields=["columns", "rows"])


class Migration(migrations.Migration):
    dependencies = [("core", "0014_undo_reasons_and_earlier_designs")]

    operations = [migrations.RunPython(shorten_note_parts)]

"""Stores weights and memory states under the names of their models, and adds SBD as a base.

Each card keeps its forgetting curve and its due date. SBD has a share of 0 in the curve until the card is
answered or replayed.
"""

import json
from typing import Any

from django.db import migrations
from django.utils import timezone

_SBD_DEFAULTS = [-2.803101, 1.386926, 1.739235, -1.819954, 0.529839, -0.886052, -1.393709]
_BATCH = 900


def convert_parameter_sets(apps: Any, _editor: Any) -> None:
    sets = apps.get_model("core", "ParameterSet").objects
    for pk, fsrs6, fsrs7 in list(sets.values_list("pk", "weights", "fsrs7_weights")):
        others = {"fsrs-7": fsrs7, "sbd": _SBD_DEFAULTS} if fsrs7 else {}
        sets.filter(pk=pk).update(weights={"fsrs-6": fsrs6} | others)


def convert_cards(apps: Any, editor: Any) -> None:
    cards = apps.get_model("core", "Card").objects.filter(model_state__has_key="fsrs6").order_by("pk")
    last_id = 0
    while batch := list(cards.filter(pk__gt=last_id).values_list("model_state", "pk")[:_BATCH]):
        with editor.connection.cursor() as cursor:  # `bulk_update` would take many minutes for a large site.
            rows = [(json.dumps(_converted(state)), pk) for state, pk in batch]
            cursor.executemany("UPDATE core_card SET model_state = %s WHERE id = %s", rows)
        last_id = batch[-1][1]


def _converted(old: dict[str, Any]) -> dict[str, Any]:
    state = {"version": 3, "fsrs-6": old["fsrs6"], "fsrs-7": old["fsrs7"]}
    state["correction"] = _correction(*old["correction"])
    if recall := old.get("recall"):
        curves, correction, limit = recall[:7], recall[7:11], recall[11:]
        state |= {
            "recall": [*limit, *_correction(*correction), *curves, 1, 1, 1, 1],
            "evidence": old["evidence"],
        }
    return state


def _correction(offset: float, fsrs6: float, fsrs7: float, speed: float = 1.0) -> list[float]:
    return [offset, speed, fsrs6, fsrs7, 0.0]


def mark_contexts_stale(apps: Any, _editor: Any) -> None:
    """Version 0 means not built. The fit that is queued here also rebuilds the records."""
    apps.get_model("scheduling", "LearnerContext").objects.update(version=0)
    users, jobs = (apps.get_model("core", name).objects for name in ("User", "Job"))
    for user in users.filter(active_parameters__weights__has_key="sbd", is_leaving=False):
        if not jobs.filter(owner=user, kind="optimize", status="queued").exists():
            jobs.create(owner=user, kind="optimize", lane="collection", heartbeat_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("core", "0025_name_occlusion_notes_in_lists"), ("scheduling", "0012_exam_searches")]
    operations = [
        migrations.RunPython(convert_parameter_sets),
        migrations.RunPython(convert_cards),
        migrations.RunPython(mark_contexts_stale),
    ]

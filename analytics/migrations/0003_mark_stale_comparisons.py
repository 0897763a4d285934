"""Marks the comparisons of release 0.1.0 as stale if the learner's history changed after they were made."""

from datetime import UTC, datetime
from typing import Any

from django.db import migrations
from django.db.models import Q

STALE = -1  # This is below every revision.


def mark_stale(apps: Any, editor: object) -> None:
    imports, jobs = (apps.get_model("core", name).objects for name in ("Import", "Job"))
    comparisons = apps.get_model("analytics", "Comparison").objects
    for pk, learner, made_ms in list(comparisons.values_list("pk", "learner", "made_ms")):
        made_at = datetime.fromtimestamp(made_ms / 1000, UTC)
        is_later = Q(job__finished_at__gt=made_at) | Q(undone_at__gt=made_at)
        imported = imports.filter(is_later, owner=learner, job__result__reviews__gt=0)
        redated = jobs.filter(owner=learner, kind="redate", result__moved__gt=0, finished_at__gt=made_at)
        if imported.exists() or redated.exists():
            comparisons.filter(pk=pk).update(built_revision=STALE)


class Migration(migrations.Migration):
    dependencies = [
        ("analytics", "0002_comparison_revision"),
        ("core", "0016_chosen_weights_and_ignored_reviews"),
    ]

    operations = [migrations.RunPython(mark_stale)]

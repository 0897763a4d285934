"""Limits the intervals of weights that 0.1.0 fitted, and queues a new fit for each learner who uses some."""

from typing import Any

from django.db import migrations
from django.db.models import Q
from django.utils import timezone

# Until that fit, the usual weights are FSRS-6's defaults, and no gap counts as tested.
_DEFAULTS = "0.212 1.2931 2.3065 8.2956 6.4133 0.8334 3.0194 0.001 1.8722 0.1666 0.796 1.4835 0.0614 0.2629 "
_DEFAULTS += "1.6483 0.6014 1.8729 0.5425 0.0912 0.0658 0.1542"
_EVIDENCE = {
    "usual": [float(each) for each in _DEFAULTS.split()],
    "passed_gaps": [0] * 40,
    "tested_gaps": [0] * 40,
}


def refit(apps: Any, _editor: Any) -> None:
    sets, users, jobs = (apps.get_model("core", name).objects for name in ("ParameterSet", "User", "Job"))
    sets.filter(origin="fitted").update(evidence=_EVIDENCE)
    affected = users.filter(active_parameters__in=sets.filter(Q(origin="fitted") | ~Q(model="fsrs-6")))
    for user in affected.filter(is_leaving=False):
        users.filter(pk=user.pk).update(distant_cards=None)
        if not jobs.filter(owner=user, kind="optimize", status="queued").exists():
            jobs.create(owner=user, kind="optimize", lane="collection", heartbeat_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0017_evidence_and_ignored_cards"),
        ("scheduling", "0011_practice_order_and_limit"),
    ]
    operations = [migrations.RunPython(refit, migrations.RunPython.noop)]

"""Fills the site of the load benchmark. It runs inside `srsweb shell`."""

import json
import time
from pathlib import Path

from django.db import connection

from core.accounts.services import create_token
from core.days import now_ms
from core.management.base import prepare_database
from core.models import Card, Review
from scheduling.optimizing.sets import model_in_use
from tests.support.learner import Learner


def enrol(package: str, learners: int) -> None:
    """All have the same history, so one is fitted and the others take its weights."""
    prepare_database()
    everyone = [Learner(f"learner{number}") for number in range(learners)]
    for learner in everyone:
        learner.user.scheduler, learner.user.fits_nightly = "context", False  # The costliest at each answer.
        learner.user.save()
        learner.import_file(Path(package))
    Card.objects.update(due_day=everyone[0].user.calendar.day_of(now_ms()))
    everyone[0].run("optimize")  # Compiles.
    began = time.monotonic()
    everyone[1].run("optimize")
    fit_s, weights = time.monotonic() - began, everyone[1].user.active_parameters
    for learner in everyone[2:]:
        weights.pk, weights.owner = None, learner.user
        weights.save()
        learner.user.active_parameters = weights
        learner.user.save()
        learner.run("replay")
    report = {
        "tokens": [create_token(learner.user, "load") for learner in everyone],
        "model": model_in_use(everyone[-1].user),
        "reviews": Review.objects.count(),
        "fit_s": fit_s,
    }
    print(json.dumps(report))


def database_bytes() -> int:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        else:
            cursor.execute("SELECT pg_database_size(current_database())")
        return int(cursor.fetchone()[0])

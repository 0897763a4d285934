"""Creates the learners for the load benchmark. This module runs inside `srsweb shell`."""

import json
from pathlib import Path

from django.db import connection

from core.accounts.services import create_token
from core.basics.days import now_ms
from core.jobs.queueing import create_job
from core.jobs.running import run_job
from core.management.base import prepare_database
from core.models import Card, ParameterSet, Review, User
from scheduling.card_state.memory_columns import model_in_use
from tests.support.learner import Learner


def enrol(package: str, learners: int) -> None:
    prepare_database()
    everyone = [Learner(f"learner{number}") for number in range(learners)]
    for learner in everyone:
        learner.import_file(Path(package))
    User.objects.update(fits_nightly=False)
    Card.objects.update(due_day=everyone[0].user.calendar.day_of(now_ms()))
    print(json.dumps([create_token(learner.user, "load") for learner in everyone]))


def fit_everyone() -> None:
    """Fit the first learner and copy the weights to the others, whose histories are nearly the same."""
    # The context model is chosen because it takes the most work for each answer.
    User.objects.update(scheduler="context")
    first, *others = User.objects.order_by("pk")
    run_job(create_job(first, "optimize").pk)
    weights = ParameterSet.objects.get(pk=User.objects.get(pk=first.pk).active_parameters_id or 0)
    for user in others:
        weights.pk, weights.owner = None, user
        weights.save()
        user.active_parameters = weights
        user.save()
        run_job(create_job(user, "replay").pk)
    assert {model_in_use(user) for user in User.objects.all()} == {"context"}


def bytes_per_review() -> int:
    """Return the size of the whole database, including cards, notes and indexes, divided by the number of
    reviews.
    """
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        else:
            cursor.execute("SELECT pg_database_size(current_database())")
        return int(cursor.fetchone()[0]) // Review.objects.count()

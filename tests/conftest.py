import gc
from datetime import datetime

import pytest
import time_machine
from django.core.management.color import no_style
from django.db import connection

pytest.register_assert_rewrite("tests.support")

from core.jobs.running import run_in_this_process  # noqa: E402
from core.models import Card, Job, Note  # noqa: E402
from tests.support.files import EXPECTED  # noqa: E402
from tests.support.learner import Learner  # noqa: E402
from tests.support.site import fresh_site  # noqa: E402
from tests.support.write_guard import guard  # noqa: E402


def pytest_collection_finish():
    """Exclude the objects created so far from garbage collection.

    They belong to imported modules and live until the end, so scanning them would only waste time.
    Django makes very many short-lived objects, so the others are collected less often too.
    """
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def guarded_writes():
    with connection.execute_wrapper(guard):
        yield


@pytest.fixture
def clock():
    """Freeze time at the moment that the Anki fixtures describe: 10:00 in Berlin on 2026-04-15."""
    with time_machine.travel(datetime.fromisoformat(EXPECTED["as_of"]).timestamp(), tick=False) as traveller:
        yield traveller


@pytest.fixture
def first_ids(db):
    """Reset the id sequences of cards and notes.

    These ids seed the interval fuzz and the queue's order, so they must not depend on earlier tests.
    """
    sequences = [{"table": model._meta.db_table, "column": "id"} for model in (Card, Note)]
    if not Card.objects.exists() and not Note.objects.exists():
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_by_name_sql(no_style(), sequences):
                cursor.execute(statement)


@pytest.fixture
def alice(first_ids, clock):
    return Learner("alice", zone="Europe/Berlin")


@pytest.fixture
def bob(db, clock):
    return Learner("bob", zone="Europe/Berlin")


@pytest.fixture
def admin(db, clock):
    return Learner("admin", is_admin=True)


@pytest.fixture
def site(tmp_path):
    with fresh_site(tmp_path) as site:
        yield site


@pytest.fixture
def empty_site(tmp_path):
    """Yield a site that has no database tables and no data folder yet."""
    with fresh_site(tmp_path, migrated=False) as site:
        yield site


@pytest.fixture
def export(tmp_path):
    def run(learner, format, deck=None, **options):
        data = {"format": format, "deck": deck and learner.deck(deck), **options}
        job = learner.post("exports/", data, status=201)
        name = run_in_this_process(Job.objects.get(pk=job["id"]), lambda *_: None).result["file_name"]
        (path := tmp_path / name).write_bytes(
            b"".join(learner.client.get(f"/api/v1/exports/{job['id']}/").streaming_content)
        )
        return path

    return run

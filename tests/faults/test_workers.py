"""Kills a prefork worker twice in each kind of job, and checks that the result equals that of an undisturbed
run.
"""

import os
import shutil
from collections import Counter
from datetime import timedelta
from io import BytesIO
from unittest import mock
from uuid import uuid4

import pytest
from celery import Celery
from django.conf import settings
from django.core.files import File
from django.db import connection, transaction
from django.utils import timezone
from kombu import Connection

from classes.people.accounts import add_pupils
from classes.people.classes import create_class
from collection.account_deletion import close_account
from collection.editing import actions
from collection.editing.media import store_media
from collection.importing.uploads import create_import_job, create_preview_job, receive_file, start_undo
from core.accounts.groups import add_member
from core.basics.days import now_ms, to_date
from core.jobs.queueing import HEARTBEAT_TIMEOUT, create_job, requeue_dead
from core.jobs.running import run_job
from core.models import Card, Import, Job, MediaFile, Note, ParameterSet, Review, User
from integrations.sync.models import Link
from integrations.sync.wire.kinds import Kind
from scheduling.models import ContextRecord
from tests.faults.fatal import few_models
from tests.support.deployment import SELF_KILL_ENVIRONMENT, Deployment
from tests.support.files import ANKI
from tests.support.learner import Learner
from tests.support.services import Redis
from tests.support.site import wait_for
from tests.support.sync_calls import RawDevice

# The worker has a separate queue, so that it does not run the follow-up jobs that the tested jobs start.
QUEUE = "fatal"


@pytest.fixture
def worker(transactional_db, tmp_path):
    """Start a worker on this test process's database and files, and yield a function that sends it a job."""
    name, server = connection.settings_dict["NAME"], os.environ["DATABASE_URL"]
    url = f"{server.rpartition('/')[0]}/{name}" if server else f"sqlite:///{name}"
    with Redis() as broker, Celery(set_as_current=False) as sender:
        places = {"SRSWEB_DATA_DIR": str(settings.DATA_DIR), "DATABASE_URL": url}
        site = Deployment(tmp_path, CELERY_BROKER_URL=broker.url, **places, **SELF_KILL_ENVIRONMENT)
        site.start_worker(QUEUE)
        with Connection(broker.url) as link:
            yield lambda job: sender.send_task("core.tasks.run_job", [job.pk], queue=QUEUE, connection=link)
        site.stop()


def one_job_of_each_kind(ada, admin):
    def queued(kind):
        return Job.objects.unfinished().get(kind=kind, owner=ada.user)

    def ago(days):
        return (timezone.now() - timedelta(days=days)).isoformat()

    with (ANKI / "current.apkg").open("rb") as file:
        entry = receive_file(ada.user, File(file))
    yield create_preview_job(entry)
    yield create_import_job(entry, then_optimize=False)
    yield create_job(ada.user, "export", format="package", deck=None)
    ada.patch("model/", {"pinned": "context"})
    yield create_job(ada.user, "optimize")
    ada.cards.update(stability=1)
    yield create_job(ada.user, "replay")
    ada.answer(ada.cards.filter(reps__gt=3).earliest("pk").pk, answered_at=ago(3000))
    yield queued("rebuild_context")
    yield create_job(ada.user, "reschedule")
    admin.patch("admin/retention/", {"default": 0.8, "locked": True, "spread_days": 1})
    yield queued("apply_retention")
    admin.post(f"admin/retention-changes/{admin.get('admin/retention-changes/')['results'][0]['id']}/revert/")
    yield queued("revert_retention")
    today = ada.user.calendar.day_of(now_ms())
    holiday = {"first_day": to_date(today + 3).isoformat(), "last_day": to_date(today + 6).isoformat()}
    ada.post("plans/", {"kind": "holiday", **holiday}, status=201)
    ada.act("set_due", "is:review", days="4")
    yield create_job(ada.user, "replan")
    yield create_job(ada.user, "forecast")
    yield create_job(ada.user, "compare")
    ada.post("decks/", {"name": "Reading", "mode": "reading"}, status=201)
    ada.post(
        "accesses/", {"accesses": [{"card": ada.new_card("Reading"), "key": str(uuid4()), "at": ago(30)}]}
    )
    yield create_job(ada.user, "downscale")
    ada.patch("settings/", {"timezone": "Pacific/Auckland"})
    yield create_job(ada.user, "redate")
    note_type = ada.get(f"note-types/{ada.note()['note_type_id']}/")
    ada.patch(
        f"note-types/{note_type['id']}/", {"fields": [{"name": "New"}, *note_type["fields"]]}, status=202
    )
    yield queued("change_note_type")
    with mock.patch.object(actions, "MAX_AT_ONCE", 1):
        ada.act("reset", "", status=202)
        yield queued("act_on_cards")
        ada.undo(ada.get("changes/")["results"][0], status=202)
        yield queued("undo_change")
    unused = store_media(ada.user, "unused.png", BytesIO(b"unused"), now_ms=0)
    yield create_job(ada.user, "check_media")
    yield create_job(ada.user, "remove_media", files=[unused.pk])
    yield start_undo(Import.objects.get())
    ada.import_file(ANKI / "current.apkg")
    yield from jobs_of_a_class(ada, queued)
    yield job_of_a_sync(ada, queued)
    close_account(ada.user)
    yield queued("delete_account")


def jobs_of_a_class(ada, queued):
    group = create_class("Class", ada.user)
    add_pupils(ada.user, group, ["Ben", "Cem"])
    yield queued("set_passwords")
    ada.post("shares/", {"deck": ada.cards.earliest("pk").deck_id, "group": group.pk}, status=201)
    yield queued("deliver_to_class")
    add_member(group, Learner("late").user)
    yield Job.objects.unfinished().get(kind="update_class_decks")


def job_of_a_sync(ada, queued):
    (device := RawDevice(ada.user)).start()
    card = Link.objects.filter(kind=Kind.CARD).earliest("pk").anki_id
    device.send(revlog=[[now_ms(), card, 0, 3, 5, 1, 2500, 1000, 1]])
    return queued("sync")


def state():
    cards = Card.objects.values_list("source_id", "due_day", "interval_days", "stability", "difficulty")
    # The source id of a pupil's card is the time at which it arrived, which differs between runs.
    of_pupils = Card.objects.filter(owner__memberships__role="learner")
    return {
        "cards": {
            card[0]: [value and round(value, 3) for value in card[1:]]
            for card in cards.exclude(pk__in=of_pupils)
        },
        "pupils' cards": Counter(of_pupils.values_list("owner", "note__guid", "ord", "deck__name", "phase")),
        "passwords": {user.username: user.has_usable_password() for user in User.objects.all()},
        "notes": sorted(Note.objects.values_list("owner", "guid", "fields")),
        "reviews": Counter(Review.objects.values_list("card__source_id", "kind", "study_day", "undone")),
        "rows": [model.objects.count() for model in (User, Note, MediaFile, ParameterSet, ContextRecord)],
    }


def state_after_an_undisturbed_run(job, scratch):
    shutil.copytree(settings.MEDIA_ROOT, scratch, dirs_exist_ok=True)
    with transaction.atomic(), few_models():
        run_job(job.pk)
        found = state()
        transaction.set_rollback(True)
    shutil.copytree(scratch, settings.MEDIA_ROOT, dirs_exist_ok=True)
    return found


def run_through_two_deaths(job, send):
    row, deaths = Job.objects.filter(pk=job.pk), settings.DATA_DIR / "deaths"
    deaths.write_text("")
    for attempt in (1, 2, 3):
        send(job)
        wait_for(lambda n=attempt: len(deaths.read_text().split()) == n or not row.unfinished().exists(), 600)
        # This does what beat would do after the job's lease has expired.
        requeue_dead(timezone.now() + HEARTBEAT_TIMEOUT + timedelta(seconds=1))
    assert len(deaths.read_text().split()) == 2, (job.kind, row.values("status", "error"))
    assert not row.exclude(status="done").values("kind", "error")


def test_each_kind_of_job_survives_its_worker(worker, tmp_path):
    seen = set()
    for job in one_job_of_each_kind(Learner("ada"), Learner("admin", is_admin=True)):
        before, expected = state(), state_after_an_undisturbed_run(job, tmp_path / job.kind)
        assert (expected == before) == (
            job.kind in ("preview_import", "export", "forecast", "compare", "check_media")
        ), job.kind

        run_through_two_deaths(job, worker)

        assert state() == expected, job.kind
        Job.objects.unfinished().delete()
        seen.add(job.kind)
    assert seen == set(settings.JOB_KINDS)

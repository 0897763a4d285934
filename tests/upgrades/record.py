"""Records this release: pytest tests/upgrades/record.py. Every table of ours gets rows."""

import gzip
import json
from importlib.metadata import version
from io import BytesIO
from uuid import uuid4

from django.apps import apps
from django.utils import timezone

from classes.people.accounts import add_pupils
from classes.people.classes import create_class
from classes.people.codes import make_code
from classes.tasks import update_classes
from collection.editing.media import delete_media, store_media
from core.accounts import joining, links
from core.backups.writing import write_backup
from core.basics.days import now_ms
from core.jobs.heartbeats import record_heartbeat
from core.models import DeletedHighlight, Group, MediaFile
from core.models.submissions import Submission
from core.models.users import SignUp
from core.undo.recording import Recorder
from tests.faults.fatal import few_models
from tests.security.belongings import hand_out_deck
from tests.support.files import ANKI, SOURCES
from tests.support.learner import AGAIN, Learner
from tests.support.school import finish_all_jobs
from tests.support.sync_calls import RawDevice
from tests.upgrades import unfinished
from tests.upgrades.stored import RELEASES, ROUTES, reply, schema


def live(ada, admin, scratch):
    Group.objects.create(name="Class").memberships.create(user=ada.user)
    joining.set_sign_up(is_open=False)
    joining.create_invitation(None, 3, admin.user)
    links.login_url(ada.user)
    ada.import_file(ANKI / "current.apkg")
    for back in ("first", "second"):  # The second import overwrites the note.
        (table := scratch / "table.csv").write_text(f"Überschrieben 上書き,{back}\n")
        ada.import_file(table, if_match="update")
    admin.patch("admin/model/", {"pinned": "context"})
    ada.finish_jobs()
    ada.run("optimize")
    first, second, third = (card["id"] for card in ada.queue()[:3])
    ada.post(f"reviews/{ada.answer(first)['review']['id']}/undo/")
    ada.answer(second, AGAIN)
    sibling, _ = ada.note("Siblings", "Basic (and reversed card)")["cards"]
    ada.set_options("Siblings", bury_new=True)
    ada.answer(sibling)
    ada.delete(f"presets/{ada.post('presets/', {'name': 'Deleted'}, status=201)['id']}/", status=204)
    ada.answer(third)
    ada.post("study/practice/", {}, status=201)
    ada.post("decks/", {"name": "Reading", "mode": "reading"}, status=201)
    access = {"card": ada.new_card("Reading"), "key": str(uuid4()), "at": "2026-03-01T12:00:00Z"}
    ada.post("accesses/", {"accesses": [access]})
    admin.patch("admin/reading/", {"factor": 0.9})
    admin.patch("admin/retention/", {"default": 0.85, "locked": True, "spread_days": 3})
    ada.finish_jobs()
    ada.post("plans/", {"kind": "holiday", "first_day": "2026-04-20", "last_day": "2026-04-24"}, status=201)
    ada.delete(f"notes/{ada.note()['id']}/")
    ada.post("searches/", {"name": "Flagged", "q": "flag:7"}, status=201)
    with few_models():
        for kind in ("downscale", "forecast", "compare"):
            ada.run(kind)
    store_media(ada.user, "removed.png", BytesIO(b"removed"), now_ms=0)
    delete_media(Recorder(ada.user, now_ms()), ["removed.png"])
    DeletedHighlight.objects.create(owner=ada.user, guid=f"{DeletedHighlight.GUID_PREFIX}0")
    for name in ("clippings-english.txt", "obsidian-basic.md"):
        ada.import_file(SOURCES / name)
    record_heartbeat("beat")
    SignUp.objects.create(address="192.0.2.1")
    Submission.objects.create(owner=ada.user, digest="0" * 64, sent_at=timezone.now(), location="/")
    teach(ada)
    ada.act("flag", "", flag=7)  # The tests of an upgrade undo the last change, and expect this one.
    RawDevice(ada.user).upload_own_download()  # This leaves steps for the bridge.
    pupils_device = RawDevice(Learner("ben").user)
    pupils_device.call("sync/meta", {"v": 11})
    pupils_device.call("sync/start", {"minUsn": 0})


def teach(ada):
    group = create_class("Taught", ada.user)
    make_code(group, ada.user)
    add_pupils(ada.user, group, ["Ben"])
    picture = MediaFile.objects.owned_by(ada.user).first().name
    ada.note("Handed out", Front=f'<img src="{picture}">')
    hand_out_deck(group.pk, ada, Learner("ben"))
    finish_all_jobs()
    update_classes()


def test_record(transactional_db, clock, tmp_path):
    ada = Learner("ada", zone="Europe/Berlin")
    live(ada, Learner("admin", is_admin=True), tmp_path)
    labels = ("core", "scheduling", "analytics", "classes", "sync")
    ours = [model for model in apps.get_models(True) if model._meta.app_label in labels]
    assert not [model for model in ours if not model._base_manager.exists()]

    (folder := RELEASES / version("srsweb")).mkdir(parents=True)
    write_backup(folder / "site.zip")
    replies = {route: reply(ada.client, route) for route in ROUTES}
    write_json(folder, "replies", replies)
    write_json(folder, "openapi", schema())


def test_record_unfinished_work(transactional_db, clock, client, tmp_path):
    ada, admin = Learner("ada", zone="Europe/Berlin"), Learner("admin", is_admin=True)
    unfinished.leave_things_to_undo(ada, admin, tmp_path)
    unfinished.leave_jobs(ada, admin, client)
    folder = RELEASES / version("srsweb")
    write_backup(folder / "unfinished.zip")
    write_json(folder, "undone", unfinished.undo_everything(ada))


def write_json(folder, name, content):
    (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(content).encode(), mtime=0))

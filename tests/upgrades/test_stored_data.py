"""What any release stored opens whole in this one."""

import json
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.management import call_command
from django.utils.html import escape
from pytest import approx

from core.accounts import links
from core.backups.schema import known_migrations
from core.jobs.running import run_job
from core.models import Change, Group, Job, User
from scheduling.context_model_stats.rebuilds import needs_rebuild
from scheduling.models import Fit
from tests.security.visiting import browser_of
from tests.support.learner import Learner
from tests.support.packages import card_of, edited_package, zip_of
from tests.upgrades.changelog import breaks_since
from tests.upgrades.stored import RELEASES, recorded, releases, reply, stored_rows
from tests.upgrades.unfinished import QUEUED_KINDS, undo_everything

PAGES = (
    "/ /study/ /browse/ /changes/ /plans/ /fading/ /import/ /dashboard/ /dashboard/model/ /dashboard/models/"
)


def check_holds(new, old, where, dropped):
    """Keys may have been added, and those in `dropped` may have gone or changed."""
    if isinstance(old, dict):
        for key in old.keys() - dropped:
            check_holds(new[key], old[key], f"{where}.{key}", dropped)
    elif isinstance(old, list):
        for place, (new_item, old_item) in enumerate(zip(new, old, strict=True)):
            check_holds(new_item, old_item, f"{where}[{place}]", dropped)
    elif where.endswith(".text") and "::image-occlusion:" in old:
        # Release 0.1.0 listed its two occlusion notes by their masks. A migration gives them their headers.
        assert new == ("Glimmerfish organs" if "oi=1" in old else "Upper pair, lower one"), where
    else:
        assert new == (approx(old) if isinstance(old, float) else old), where


def check_reads_as_it_did(release, client):
    """The API is only the means of reading here, so whatever it has dropped since is left out."""
    breaks = breaks_since(release.name)
    for route, old in recorded(release, "replies").items():
        dropped = {each.name for each in breaks if (each.path, each.method) == (f"/api/v1/{route}", "get")}
        if None not in dropped:
            found = reply(client, route)
            if release.name == "0.1.0" and route == "jobs/":
                assert found["results"].pop(0)["kind"] == "optimize"
                found["count"] -= 1
            # No card has been replayed yet, so each still has the stability that the release stored.
            check_holds(found, old, route, dropped | (by_the_model(release) - {"stability"}))


def by_the_model(release):
    """Return the keys whose values a fitted model computes differently since the release."""
    return {"stability", "retrievability", "intervals", "offer"} if release.name == "0.1.0" else set()


def rows_after_migrating(backup):
    """Return how many rows each table must have. Migrations have moved some data to other tables."""
    rows = json.loads(ZipFile(backup).read("backup.json"))["rows"]
    if "core_importchange" in rows:  # Release 0.1.0 made this backup.
        jobs, reviews, overwrites = (
            stored_rows(backup, f"core_{name}") for name in ("job", "review", "importchange")
        )
        rows["core_heartbeat"], rows["core_changefeed"] = rows["core_pulse"], rows["core_user"]
        rows["scheduling_fit"] = sum((job["kind"], job["status"]) == ("optimize", "done") for job in jobs)
        rows["core_job"] += 1  # The upgrade queues a fit for the learner who has fitted weights.
        rows["core_siblingburial"] = sum(len((row["before"] or {}).get("buried", [])) for row in reviews)
        rows["core_change"] += len({row["made_by_id"] for row in overwrites})
        rows["core_changepart"] += len(
            {(row["made_by_id"], row["model"], *sorted(row["after"])) for row in overwrites}
        )
    return rows


@pytest.fixture
def unfinished_site(release, transactional_db, clock, settings, tmp_path):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    call_command("restore", release / "unfinished.zip")


@pytest.mark.parametrize("release", releases(), ids=lambda folder: folder.name)
def test_a_released_database_migrates_and_all_of_it_is_read(
    release, transactional_db, clock, client, settings, tmp_path, export
):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    manifest = json.loads(ZipFile(release / "site.zip").read("backup.json"))
    assert set(map(tuple, manifest["migrations"])) <= known_migrations()

    call_command("restore", release / "site.zip")

    expected = rows_after_migrating(release / "site.zip")
    for model in apps.get_models(include_auto_created=True):
        if model._meta.app_label not in ("auth", "contenttypes"):  # These list Django's models.
            assert len(model._base_manager.all()) == expected.get(model._meta.db_table, 0), model
    ada = Learner("ada")
    check_reads_as_it_did(release, ada.client)
    assert needs_rebuild(ada.user) == (release.name == "0.1.0")  # Its context records had another layout.
    client.post(links.login_url(ada.user))
    assert {client.get(page).status_code for page in PAGES.split()} == {200}
    assert sum(name.isdecimal() for name in ZipFile(export(ada, "package")).namelist()) == 8

    asked = set(User.objects.filter(calendar_needs_check=True).values_list("username", flat=True))
    assert asked == ({"ada"} if release.name == "0.1.0" else set())  # The admin imported nothing.

    assert not ada.search("-flag:7")
    ada.undo({"id": Change.objects.without_imports().latest("pk").pk})
    assert len(ada.search("flag:7")) == 1  # That one came with it from Anki.
    assert ada.answer(ada.cards.filter(reps__gt=3).earliest("pk").pk)["review"]["predicted"]
    ada.finish_jobs()


@pytest.mark.parametrize("release", releases(), ids=lambda folder: folder.name)
def test_notes_that_a_release_imported_merge_with_a_new_edition(
    release, transactional_db, clock, settings, tmp_path
):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    call_command("restore", release / "site.zip")
    ada = Learner("ada")
    note = card_of(ada, "basic").note
    ada.patch(f"notes/{note.pk}/", {"fields": {"Back": "mine"}})

    edition = f"update notes set flds = 'New ' || flds, mod = 1776239999 where guid = '{note.guid}'"
    report = ada.import_file(edited_package(tmp_path, edition))

    assert card_of(ada, "basic").note.fields == [f"New {note.fields[0]}", "mine"]
    assert (report["notes"], report["updated_notes"]) == (0, 1)


def test_a_manager_of_the_first_release_keeps_their_rights(transactional_db, clock, settings, tmp_path):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    with ZipFile(RELEASES / "0.1.0" / "site.zip") as recorded_site:
        members = {name: recorded_site.read(name) for name in recorded_site.namelist()}
    (table,) = (name for name in members if "membership" in name)
    members[table] = members[table].replace(b'"learner"', b'"manager"')

    call_command("restore", zip_of(tmp_path / "site.zip", members))

    ada, group = Learner("ada"), Group.objects.get()
    assert ada.patch(f"admin/groups/{group.pk}/retention/", {"value": 0.8})["value"] == 0.8
    browser = browser_of(ada)
    assert [browser.get(path).status_code for path in ("/manage/", f"/classes/{group.pk}/")] == [200, 200]
    assert browser.post(f"/classes/{group.pk}/pupils/", {"save": "code"}).status_code == 403


@pytest.mark.parametrize("release", releases(), ids=lambda folder: folder.name)
def test_undo_records_of_a_release_undo_as_they_did_there(release, unfinished_site):
    if by_the_model(release):
        Learner("ada").run("replay")  # Otherwise the first step would bring every card to the present model.
    old, new = recorded(release, "undone"), undo_everything(Learner("ada"))
    assert [(step, list(rows)) for step, rows in new.items()] == [
        (step, list(rows)) for step, rows in old.items()
    ]
    check_holds(new, old, "undone", by_the_model(release))
    assert (
        Change.objects.exclude(made_by_import=None).get(undone=True).left == 1
    )  # The learner edited a note.


@pytest.mark.parametrize("release", releases(), ids=lambda folder: folder.name)
def test_jobs_that_a_release_queued_still_run(release, unfinished_site, client):
    ada, importing, leaving = Learner("ada"), Learner("importing"), User.objects.get(username="leaving")
    assert list(User.objects.filter(is_leaving=True)) == [leaving]
    client.post(links.login_url(ada.user))
    [fit] = Fit.objects.owned_by(ada.user)
    assert fit.reason == Job.objects.get(owner=ada.user, kind="optimize", status="done").result["reason"]
    assert escape(fit.reason) in client.get("/dashboard/model/").text

    assert set(ada.finish_jobs()) == {*QUEUED_KINDS, "apply_retention", "export"}
    assert Fit.objects.owned_by(ada.user).count() >= 3
    assert importing.finish_jobs() == ["import"]
    assert importing.cards.count() == 82
    run_job(Job.objects.get(owner=leaving).pk)
    assert not User.objects.filter(username="leaving").exists()

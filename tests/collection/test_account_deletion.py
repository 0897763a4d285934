import json
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.urls import reverse

from collection.account_deletion import close_account
from core.accounts import links
from core.jobs.running import run_job
from core.media.store import blob_path
from core.models import Group, Job, MediaFile, User
from tests.support.files import ANKI

PASSWORD = "a long and good password"


@pytest.fixture
def active_learner(alice):
    alice.import_file(ANKI / "current.apkg")
    alice.run("optimize")
    alice.answer(alice.queue()[0]["id"])
    alice.act("flag", "", flag=1)
    alice.post("plans/", {"kind": "holiday", "first_day": "2026-05-01", "last_day": "2026-05-03"}, status=201)
    alice.post("study/practice/", {}, status=201)
    Group.objects.get_or_create(name="Class")[0].memberships.create(user=alice.user)
    alice.user.set_password(PASSWORD)
    alice.user.save()
    return alice


def rows_by_table():
    return {model._meta.db_table: model._base_manager.count() for model in apps.get_models()}


def delete_account(client, name, password=PASSWORD):
    return client.post("/settings/delete/", {"username": name, "password": password})


def test_the_account_export_has_all_own_data_and_no_password_or_other_users_data(
    active_learner, bob, export, tmp_path
):
    bob.note(Front="Bob’s own")
    with ZipFile(export(active_learner, "account")) as archive:
        text = b"".join(archive.read(name) for name in archive.namelist() if "json" in name).decode()
        account, reviews = json.loads(archive.read("account.json")), archive.read("tables/core_review.jsonl")
        package = tmp_path / archive.extract("collection.apkg", tmp_path)
        assert len(archive.read("tables/scheduling_studyplan.jsonl").splitlines()) == 2
        assert len(archive.read("reviews.csv").splitlines()) == 1 + active_learner.reviews.answers().count()

    assert (account["timezone"], account["groups"]) == ("Europe/Berlin", {"Class": "learner"})
    assert len(reviews.splitlines()) == 1 + active_learner.reviews.count()
    assert "Bob’s own" not in text
    assert active_learner.user.password not in text
    assert bob.import_file(package)["notes"] == 66
    assert MediaFile.objects.owned_by(bob.user).count() == 8
    assert "deck" in active_learner.post(
        "exports/", {"format": "account", "deck": active_learner.deck()}, status=400
    )


@pytest.mark.parametrize("media_is_shared", [False, True])
def test_a_deleted_account_leaves_no_row_or_file(request, bob, client, export, media_is_shared):
    if media_is_shared:
        bob.import_file(ANKI / "current.apkg")
    Group.objects.create(name="Class")
    before, alice = rows_by_table(), request.getfixturevalue("active_learner")
    export(alice, "package")
    exported = f"exports/{Job.objects.get(kind='export').pk}"
    blobs = [blob_path(file.digest) for file in MediaFile.objects.owned_by(alice.user)]
    client.post("/login/", {"username": "alice", "password": PASSWORD})

    assert delete_account(client, "Alice").url == "/login/"
    alice.get("decks/", status=401)
    assert client.post("/login/", {"username": "alice", "password": PASSWORD}).status_code == 200
    run_job(Job.objects.get(kind="delete_account").pk)

    assert rows_by_table() == before
    assert not default_storage.exists(exported)
    assert set(map(default_storage.exists, blobs)) == {media_is_shared}


def test_deletion_requires_the_name_the_password_and_another_admin(active_learner, bob, client):
    client.post("/login/", {"username": "alice", "password": PASSWORD})
    assert "not your username" in delete_account(client, "bob").text
    assert "not your password" in delete_account(client, "alice", "guess").text
    User.objects.filter(username="alice").update(is_admin=True)
    assert "only admin" in delete_account(client, "alice").text
    assert not User.objects.filter(is_active=False).exists()

    client.post(links.login_url(bob.user))  # Bob has no password, so he can delete his account without one.
    assert delete_account(client, "bob", "").url == "/login/"


def test_an_admin_cannot_reopen_an_account_that_waits_to_be_erased(alice, admin, client):
    close_account(alice.user)
    client.post(links.login_url(admin.user))

    page = client.get(reverse("manage-people")).text
    refusal = client.post(reverse("set-active", args=[alice.user.pk]), {"is_active": ""}, follow=True).text
    edit = client.post(reverse("admin:core_user_change", args=[alice.user.pk]), {"is_active": "on"})

    assert "being deleted" in page
    assert "Activate alice" not in page
    assert "being erased" in refusal
    assert edit.status_code == 403
    assert not User.objects.get(pk=alice.user.pk).is_active

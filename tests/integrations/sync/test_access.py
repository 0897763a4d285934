"""Who may sync, and what a device's key opens."""

import zipfile

import pytest
from django.apps import apps

from collection.account_deletion import close_account
from core.accounts.access import change_status, end_access
from core.accounts.services import create_token
from core.jobs.running import run_job
from core.models import ApiToken, Job
from integrations.sync.models import Mirror
from tests.security.visiting import browser_of
from tests.support.sync_calls import RawDevice

META = {"v": 11}


def log_in(name, secret):
    return RawDevice().post("sync/hostKey", {"u": name, "p": secret}).status_code


@pytest.fixture
def password(alice):
    alice.user.set_password("correct horse")
    alice.user.save()
    return "correct horse"


def test_the_password_or_the_users_own_token_logs_in(alice, bob, password):
    own, others = (create_token(learner.user, "phone") for learner in (alice, bob))
    attempts = [("alice", password), (" Alice ", own), ("alice", others), ("alice", ""), ("nobody", own)]
    assert [log_in(*attempt) for attempt in attempts] == [200, 200, 403, 403, 403]


def test_wrong_passwords_lock_sync_and_the_login_page_together(alice, password, client):
    assert [log_in("alice", "wrong") for _ in range(10)] == [403] * 9 + [429]
    assert [log_in("alice", secret) for secret in (password, create_token(alice.user, "phone"))] == [429, 429]
    assert client.post("/login/", {"username": "alice", "password": password}).status_code == 429


def test_a_key_opens_nothing_but_sync_and_a_token_is_no_key(alice, client):
    device = RawDevice(alice.user)
    assert client.get("/api/v1/decks/", headers={"Authorization": f"Bearer {device.key}"}).status_code == 401
    assert log_in("alice", device.key) == 403
    device.key = create_token(alice.user, "another")
    assert device.post("sync/meta", META).status_code == 403


@pytest.mark.parametrize(
    "end",
    [
        lambda user: end_access(user, keep_issued=True),
        lambda user: change_status(user, is_active=False),
        lambda user: ApiToken.objects.filter(owner=user, name="sync").delete(),
    ],
)
def test_a_key_ends_with_the_users_other_access(alice, end):
    device = RawDevice(alice.user)
    assert device.post("sync/meta", META).status_code == 200
    end(alice.user)
    assert [device.post(call, META).status_code for call in ("sync/meta", "msync/begin")] == [403, 403]


def test_the_page_lists_each_device_with_its_last_sync_and_logs_one_out(alice):
    first, second, browser = RawDevice(alice.user), RawDevice(alice.user), browser_of(alice)
    first.send()
    page = browser.get("/settings/anki/").text
    assert [
        page.count(text) for text in (">Anki 25.09 on Android<", "Last synced on 15 Apr", "Not synced yet")
    ] == [2, 1, 1]
    synced = next(device for device in alice.get("sync/")["devices"] if device["synced_at"])
    browser.post(f"/settings/anki/devices/{synced['id']}/revoke/")
    assert "Last synced" not in browser.get("/settings/anki/").text
    assert [device.post("sync/meta", META).status_code for device in (first, second)] == [403, 200]


def test_another_learner_sees_none_of_it_and_has_no_mirror(alice, bob):
    alice.new_card()
    RawDevice(alice.user).send()
    bob.answer(bob.new_card())
    assert bob.get("sync/") == {"busy": False, "devices": []}
    assert list(Mirror.objects.values_list("pk", flat=True)) == [alice.user.pk]
    assert RawDevice(bob.user).post("sync/chunk", {}).status_code == 409


def test_the_account_export_holds_the_mirror_without_keys_and_deletion_erases_it(alice, export):
    alice.answer(alice.new_card())
    RawDevice(alice.user).upload_own_download()
    alice.finish_jobs()
    with zipfile.ZipFile(export(alice, "account")) as archive:
        assert b"question" in archive.read("tables/sync_entry.jsonl")
        assert "tables/sync_device.jsonl" not in archive.namelist()
    close_account(alice.user)
    run_job(Job.objects.get(kind="delete_account").pk)
    assert [model for model in apps.get_app_config("sync").get_models() if model.objects.exists()] == []

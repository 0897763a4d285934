"""Sync with real servers and workers: `srsweb serve` and gunicorn."""

import pytest
from anki.errors import NetworkError, SyncError

from tests.support.anki_device import AnkiDevice
from tests.support.deployment import Deployment
from tests.support.files import ANKI, ROOT
from tests.support.site import fresh_site, wait_for


def wait_until_idle(site, token):
    wait_for(lambda: not site.api(token, "sync/")["busy"])


def test_gunicorn_syncs_and_is_killed_in_the_middle_of_applying_a_round(site, tmp_path):
    deployment = Deployment(
        tmp_path, **{name: site.environment[name] for name in ("DATABASE_URL", "CELERY_BROKER_URL")}
    )
    deployment.environment |= {"DJANGO_SETTINGS_MODULE": "tests.faults.settings", "PYTHONPATH": str(ROOT)}
    with deployment:
        token = deployment.start().json("adduser", "ann")["token"]
        first = AnkiDevice(tmp_path / "first", f"{deployment.url}/", "ann", token, ANKI / "current.apkg")
        first.upload().sync_media()
        second = AnkiDevice(tmp_path / "second", first.url, "ann", token).download()
        second.sync_media()
        assert (len(second.media), second.media) == (len(first.media), first.media) != (0, {})

        first.add("added", "")
        first.answer("added")
        reviews = deployment.api(token, "reviews/")["count"]
        for statement in ('INSERT INTO "sync_step"', 'INSERT INTO "core_review"'):
            (tmp_path / "data" / "die-at").write_text(statement)
            if "core_review" in statement:
                first.sync()  # No worker runs, so the bridge does its work in the next sync.
            with pytest.raises((NetworkError, SyncError)):
                first.sync()
            assert deployment.api(token, "reviews/")["count"] == reviews
        for device in (first, second, first):
            device.sync()
        assert (deployment.api(token, "reviews/")["count"], second.contents()) == (
            reviews + 1,
            first.contents(),
        )


def test_after_a_restored_backup_a_device_uploads_and_nothing_is_lost(site, tmp_path):
    token = site.start().json("adduser", "ann")["token"]
    device = AnkiDevice(tmp_path / "device", f"{site.url}/", "ann", token)
    device.add("before the backup", "")
    device.col.set_config("addon", "kept")
    device.col.media.write_data("before.png", b"before")
    device.upload().sync_media()
    wait_until_idle(site, token)
    site.json("backup", backup := tmp_path / "backup.zip")
    device.add("after the backup", "")
    device.answer("before the backup")
    device.col.media.write_data("after.png", b"after")
    device.sync()
    device.sync_media()
    site.stop()

    (folder := tmp_path / "restored").mkdir()
    with fresh_site(folder, migrated=False) as restored:
        restored.json("restore", backup)
        url = device.auth.endpoint = f"{restored.start().url}/"
        second = AnkiDevice(tmp_path / "second", url, "ann", token).download()
        assert (second.fronts, second.col.get_config("addon")) == (["before the backup"], "kept")
        assert device.try_sync() == "FULL_SYNC"
        device.upload()
        with pytest.raises(
            SyncError
        ):  # The device finds that the files differ, and compares them all next time.
            device.sync_media()
        device.sync_media()
        wait_until_idle(restored, token)
        assert [restored.api(token, f"{name}/")["count"] for name in ("cards", "reviews")] == [2, 1]
        second.sync_media()
        assert second.media == {"before.png": b"before", "after.png": b"after"}

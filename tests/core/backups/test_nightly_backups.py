import json
from datetime import UTC, datetime, timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from celery import current_app

from collection.editing.media import store_media
from core.accounts import links
from core.backups import automatic, rows
from core.backups.automatic import back_up_nightly, nightly_backups
from core.models import MediaFile
from tests.support.learner import Learner

NIGHT = datetime(2026, 4, 15, 1, 55, tzinfo=UTC)  # This is 03:55 in Berlin, five minutes before the rollover.


@pytest.fixture
def owner(transactional_db, settings, tmp_path):
    settings.BACKUP_DIR, settings.NIGHTLY_BACKUPS = tmp_path / "backups", 3
    return Learner("owner", is_admin=True, zone="Europe/Berlin")


def days():
    return [int(path.stem[-2:]) for path in nightly_backups()]


def test_a_backup_is_made_when_each_study_day_begins_and_the_oldest_are_deleted(owner, settings, client):
    back_up_nightly(NIGHT)
    (mine := settings.BACKUP_DIR / "nightly-keep-this.zip").touch()
    first = nightly_backups()[0].stat().st_ino
    back_up_nightly(NIGHT + timedelta(minutes=4))
    assert (days(), nightly_backups()[0].stat().st_ino) == ([14], first)

    for later in (timedelta(minutes=10), timedelta(days=1, hours=9), timedelta(days=5, hours=1)):
        back_up_nightly(NIGHT + later)

    assert (days(), mine.exists()) == ([15, 16, 20], True)
    assert b'"owner"' in ZipFile(nightly_backups()[-1]).read("tables/core_user.jsonl")
    client.post(links.login_url(owner.user))
    assert "nightly-2026-04-20.zip" in client.get("/manage/jobs/").text


def test_without_room_the_old_ones_stay_and_the_log_says_why(owner, monkeypatch, caplog):
    back_up_nightly(NIGHT)
    monkeypatch.setattr(automatic, "RESERVE_BYTES", 2**60)
    back_up_nightly(NIGHT + timedelta(days=1))
    assert days() == [14]
    assert "not enough free disk space" in caplog.text


def test_beat_schedules_backups_on_the_heavy_queue_unless_they_are_off(owner, settings):
    task = settings.CELERY_BEAT_SCHEDULE["back-up"]["task"]
    current_app.loader.import_default_modules()
    assert current_app.amqp.router.route({}, task)["queue"].name == "heavy"
    for kept, expected in ((0, 0), (3, 1)):
        settings.NIGHTLY_BACKUPS = kept
        current_app.tasks[task].run()
        assert len(days()) == expected


def test_a_table_that_takes_several_batches_is_written_whole(owner, monkeypatch):
    monkeypatch.setattr(rows, "_ROWS_PER_BATCH", 2)
    cards = [owner.new_card() for _ in range(5)]
    back_up_nightly(NIGHT)
    _, *lines = ZipFile(nightly_backups()[-1]).read("tables/core_card.jsonl").splitlines()
    assert [json.loads(line)[0] for line in lines] == cards


def test_media_is_copied_once_and_kept_while_any_backup_needs_it(owner, settings):
    def copies():
        return {
            path.read_bytes(): path.stat().st_ino for path in settings.BACKUP_DIR.glob("nightly-media/*/*")
        }

    for name in ("kept", "removed"):
        store_media(owner.user, f"{name}.png", BytesIO(name.encode()), now_ms=0)
    back_up_nightly(NIGHT)
    first = copies()
    assert set(first) == {b"kept", b"removed"}
    assert not [name for name in ZipFile(nightly_backups()[0]).namelist() if name.startswith("data/files")]

    MediaFile.objects.filter(name="removed.png").delete()
    for day in (1, 2):
        back_up_nightly(NIGHT + timedelta(days=day))
    assert copies() == first
    renamed = nightly_backups()[0].rename(settings.BACKUP_DIR / "keep.zip")
    back_up_nightly(NIGHT + timedelta(days=3))
    assert copies() == first
    renamed.unlink()
    back_up_nightly(NIGHT + timedelta(days=4))
    assert copies() == {b"kept": first[b"kept"]}

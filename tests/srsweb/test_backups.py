"""Tests of the `backup` and `restore` commands, run as subprocesses on real sites."""

import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.files import ANKI
from tests.support.site import Site, fresh_site
from tests.support.student import Student


@pytest.fixture
def other(tmp_path):
    """Yield a second site that always uses SQLite.

    When the tests run on PostgreSQL, a restore then moves data between the two kinds of database.
    """
    (folder := tmp_path / "other").mkdir()
    yield (site := Site(folder, DATABASE_URL="", CELERY_BROKER_URL=""))
    site.stop()


def contents(path):
    """Return a backup's files by name.

    Table rows are parsed, because PostgreSQL reorders the keys of JSON columns.
    """
    with ZipFile(path) as archive:
        return {
            name: [json.loads(line) for line in archive.open(name)]
            if name.endswith("l")
            else archive.read(name)
            for name in archive.namelist()
            if name.startswith(("data/", "tables/"))
        }


def table(backup_files, name):
    columns, *rows = backup_files[f"tables/{name}.jsonl"]
    return [dict(zip(columns, row, strict=True)) for row in rows]


def test_a_backup_restores_completely_into_another_database_and_the_site_works(empty_site, other, tmp_path):
    site = empty_site
    token = other.json("adduser", "ada", "--admin")["token"]
    other.json("importfile", "ada", ANKI / "current.apkg")
    other.json("optimize", "ada")
    written = other.json("backup", first := tmp_path / "first.zip")

    restored = site.json("restore", first)
    site.json("backup", second := tmp_path / "second.zip")

    counts = {"users": 1, "cards": 82, "reviews": 766, "media": 8, "warnings": []}
    assert restored == counts == {name: written[name] for name in counts}
    before, after = contents(first), contents(second)
    [old_feed], [new_feed] = (table(files, "core_changefeed") for files in (before, after))
    assert new_feed.pop("uuid") != old_feed.pop("uuid")  # This tells readers of the feed to reload.
    assert new_feed == old_feed
    del before["tables/core_changefeed.jsonl"], after["tables/core_changefeed.jsonl"]
    assert after == before
    assert sum(name.startswith("data/files/media/") for name in contents(first)) == 8
    assert first.stat().st_mode & 0o077 == 0
    assert site.start().api(token, "cards/")["count"] == 82
    Student(site).answer()  # Answering checks that new rows get ids that the restored rows do not use.


def test_a_restored_site_gives_out_no_id_of_a_deleted_row(empty_site, other, tmp_path):
    group = "from core.models import Group; group = Group.objects.create(name='Class'); "
    other.json("adduser", "ada")
    other.shell(f"{group}group.delete()")
    other.json("backup", first := tmp_path / "first.zip")
    empty_site.json("restore", first)
    empty_site.shell(f"{group}assert group.pk == 2; group.delete()")

    empty_site.json("backup", second := tmp_path / "second.zip")
    other.environment["SRSWEB_DATA_DIR"] = str(tmp_path / "third")
    other.json("restore", second)
    other.shell(f"{group}assert group.pk == 3")


def test_nightly_backups_are_on_by_default_on_every_database(site):
    site.json("adduser", "ada")
    site.shell("from core.tasks import back_up; back_up()")
    [backup] = (site.folder / "data" / "backups").iterdir()
    assert [user["username"] for user in table(contents(backup), "core_user")] == ["ada"]


def test_a_nightly_backup_restores_from_the_backup_folder_alone(empty_site, other, tmp_path):
    other.json("adduser", "ada")
    other.json("importfile", "ada", ANKI / "current.apkg")
    other.shell("from core.tasks import back_up; back_up()")

    def media_of(site):
        files = Path(site.environment["SRSWEB_DATA_DIR"]).glob("files/media/*/*")
        return {path.name: path.read_bytes() for path in files}

    data, expected = Path(other.environment["SRSWEB_DATA_DIR"]), media_of(other)
    [backup] = (data / "backups").rename(tmp_path / "elsewhere").glob("*.zip")
    shutil.rmtree(data)

    assert empty_site.json("restore", backup)["warnings"] == []
    assert media_of(empty_site) == expected != {}

    shutil.rmtree(backup.with_name("nightly-media"))
    assert "nightly-media" in other.json("restore", backup)["warnings"][0]


def test_a_backup_is_a_consistent_snapshot_while_people_study(site, tmp_path):
    site.json("adduser", "ada")
    site.json("importfile", "ada", ANKI / "current.apkg")
    student = Student(site.start())
    # The backup copies cards before reviews. Pausing between tables lets many answers arrive between the two
    # copies.
    slowed = (
        "import time; from pathlib import Path; from core.backups.writing import write_backup; "
        f"write_backup(Path('{tmp_path}/site.zip'), report=lambda *_: time.sleep(0.2))"
    )
    with student.studying():
        site.shell(slowed)

    backup_files = contents(tmp_path / "site.zip")
    answers = sum(review["key"] is not None for review in table(backup_files, "core_review"))
    versions = sum(
        card["version"] for card in table(backup_files, "core_card") if card["id"] in student.versions
    )
    assert 0 < answers == versions < len(student.acknowledged) - 3
    assert not student.refusals


def test_a_bad_file_or_a_site_in_use_is_refused_in_one_line_and_nothing_is_lost(site, other, tmp_path):
    other.json("adduser", "ada")
    other.json("importfile", "ada", ANKI / "current.apkg")
    other.json("backup", good := tmp_path / "good.zip")
    good_bytes = good.read_bytes()
    (tmp_path / "cut.zip").write_bytes(good_bytes[: len(good_bytes) // 2])
    with ZipFile(good) as archive:
        middle = archive.getinfo("tables/core_review.jsonl").header_offset + 2000
        (tmp_path / "flipped.zip").write_bytes(good_bytes[:middle] + b"?" * 9 + good_bytes[middle + 9 :])
        with ZipFile(tmp_path / "later.zip", "w") as later:
            manifest = json.loads(archive.read("backup.json"))
            later.writestr("backup.json", json.dumps(manifest | {"migrations": [["core", "9999_future"]]}))

    for where, arguments, words in [
        (site, ["backup", good], "no users"),
        (site, ["restore", tmp_path / "missing.zip"], "No such file"),
        (site, ["restore", ANKI / "current.apkg"], "not a backup"),
        (site, ["restore", tmp_path / "cut.zip"], "cut off"),
        (site, ["restore", tmp_path / "later.zip"], "Upgrade"),
        (site, ["restore", tmp_path / "flipped.zip"], "damaged"),
        (other, ["restore", good], "not empty"),
        (other, ["backup", tmp_path / "nowhere" / "a.zip"], "Cannot write"),
        (other, ["backup", other.folder / "data" / "srsweb.sqlite3"], "not a backup"),
    ]:
        done = where.run(*arguments)
        [line] = [line for line in done.stderr.splitlines() if "% " not in line]
        assert (done.returncode, words in line) == (1, True), line
    assert site.json("restore", good)["reviews"] == other.json("backup", good)["reviews"] == 766


def test_an_upgrade_backs_up_first_and_that_backup_restores(site, tmp_path):
    site.json("adduser", "ada")
    site.json("importfile", "ada", ANKI / "current.apkg")
    backups = site.folder / "data" / "backups"
    # This leaves the database with unapplied migrations.
    assert site.run("migrate", "sessions", "zero").returncode == 0
    assert not backups.exists()

    backups.touch()  # A file with the folder's name makes the backup fail.
    refused = site.run("adduser", "bob")
    assert (refused.returncode, "was not upgraded" in refused.stderr) == (1, True)
    backups.unlink()
    site.json("adduser", "bob")

    [backup] = backups.iterdir()
    assert "tables/django_session.jsonl" not in contents(backup)
    (tmp_path / "new").mkdir()
    with fresh_site(tmp_path / "new", migrated=False) as new:
        restored = new.json("restore", backup)
        assert (restored["users"], restored["reviews"]) == (1, 766)
        assert "8 media files" in restored["warnings"][0]
        assert new.run("migrate", "--check").returncode == 0

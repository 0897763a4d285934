"""Only the owner can read what the site stores. The tests' processes start with umask 022."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")


def open_to_others(folder):
    return [path.name for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


@pytest.mark.slow
def test_a_folder_made_by_hand_and_all_that_is_written_to_it_are_private(empty_site):
    site = empty_site
    (data := site.folder / "data").mkdir(mode=0o755)
    token = site.json("adduser", "ada", "--admin")["token"]
    site.start()
    job = site.api(token, "exports/", {"format": "account"})
    assert site.finished(token, job["id"])["status"] == "done"
    site.json("exportfile", "ada", data / "account.zip")

    assert (data / "files" / "exports" / str(job["id"])).exists()
    assert open_to_others(data) == []


def test_files_that_an_earlier_release_left_readable_become_private(site):
    (data := site.folder / "data").mkdir(exist_ok=True)
    (data / "files").mkdir()
    (data / "broker.sqlite3-wal").touch()
    for path in (data, *data.iterdir()):
        path.chmod(0o755 if path.is_dir() else 0o644)

    site.json("adduser", "ada")

    assert open_to_others(data) == []

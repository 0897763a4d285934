import json
import sqlite3
import zipfile
from random import Random

import pytest
import zstandard
from django.core.files.storage import default_storage

from collection.formats import limits
from core.models import MediaFile
from tests.support.files import ANKI
from tests.support.packages import edited_package, everything, zip_of

CURRENT = (ANKI / "current.apkg").read_bytes()


def members_of(name):
    with zipfile.ZipFile(ANKI / name) as package:
        return {member: package.read(member) for member in package.namelist()}


def refusal(learner, path):
    before = everything(learner)
    job = learner.try_import(path)
    assert job.status == "failed"
    assert everything(learner) == before
    assert default_storage.listdir("uploads")[1] == []
    return job.error


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CURRENT[:50_000], "damaged or cut off"),
        (b"SQLite format 3\0" + bytes(200), "damaged or cut off"),
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "cannot read this kind of file"),
        (b'{"front": "a", "back": "b"}', "cannot read this kind of file"),
        (b"Just a letter.\nIt has no columns.\n", "Enter the separator"),
        ("é,e".encode("cp1252"), "save it again as “CSV UTF-8”"),
        ("a\tb".encode("utf-16"), "save it again as “CSV UTF-8”"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_gets_one_message(alice, tmp_path, content, cause):
    (path := tmp_path / "deck.apkg").write_bytes(content)
    assert cause in refusal(alice, path)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"meta": b"\x08\x09"}, "newer"),
        ({"collection.anki21b": b"not zstd"}, "damaged"),
        ({"media": zstandard.compress(b"\xff\xff")}, "damaged"),
        ({"5": b"not zstd"}, "damaged"),
        ({"5": zstandard.compress(bytes(10**7))}, "too large when unpacked"),
        (
            {"collection.anki21b": zstandard.compress(b"SQLite format 3\0\x10\0" + b"\x7f" * 99)},
            "limit of 4 GB",
        ),
    ],
    ids=range(6),
)
def test_a_package_with_a_damaged_or_oversized_member_is_refused(alice, tmp_path, members, cause):
    alice.new_card()
    assert cause in refusal(alice, zip_of(tmp_path / "deck.apkg", members_of("current.apkg") | members))


def test_other_archives_and_databases_are_refused_as_unsupported(alice, tmp_path):
    sqlite3.connect(database := tmp_path / "other.anki2").execute("create table t (a)").connection.close()
    assert "not an Anki collection" in refusal(alice, database)
    assert "cannot read this kind of file" in refusal(
        alice, zip_of(tmp_path / "photos.apkg", {"a.jpg": b"x"})
    )
    assert "schema 19" in refusal(alice, edited_package(tmp_path, "update col set ver = 19"))


@pytest.mark.parametrize(
    "limit", ["PACKAGE_ENTRIES", "PACKAGE_INDEX_BYTES", "MEDIA_FILE_BYTES", "MEDIA_BYTES", "NOTE_BYTES"]
)
def test_each_limit_refuses(alice, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 5)
    assert "limit" in refusal(alice, ANKI / "current.apkg")


def test_an_upload_over_the_limit_is_refused(alice, settings):
    settings.MAX_UPLOAD_BYTES = 1000
    with (ANKI / "current.apkg").open("rb") as file:
        response = alice.client.post("/api/v1/imports/", {"file": file}, format="multipart")
    assert (response.status_code, "limit" in response.text) == (400, True)


def test_media_names_are_never_paths(alice, tmp_path):
    hostile = ["../../escape.png", "/etc/passwd", "a\\b", "nul\0", "..", "x" * 300]
    report = alice.import_file(
        edited_package(tmp_path, media=dict.fromkeys([*hostile, "100% #1?.png"], b"x"))
    )

    assert MediaFile.objects.get(size=1).name == "100% #1?.png"
    assert any("file names cannot be used: 6" in line for line in report["warnings"])


@pytest.mark.parametrize("seed", range(25))
def test_a_database_with_random_damage_is_read_or_refused_but_never_crashes(alice, tmp_path, seed):
    random, members = Random(seed), members_of("legacy.apkg")
    database = bytearray(members["collection.anki21"])
    for _ in range(random.choice([1, 10, 60])):
        database[random.randrange(100, len(database))] = random.randrange(256)

    job = alice.try_import(
        zip_of(tmp_path / "deck.apkg", {"collection.anki21": bytes(database), "media": json.dumps({})})
    )

    assert "Something went wrong" not in job.error
    assert alice.get("study/next/", limit=100)["counts"] is not None
    assert alice.cards.exists() == (job.status == "done")

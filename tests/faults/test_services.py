"""Tests of a running site whose broker, database or disk fails."""

import errno

import pytest
import requests

from core.writes.failures import DISK_FULL, RESERVE_BYTES
from tests.support.deployment import Deployment
from tests.support.files import write_table
from tests.support.services import Postgres, Redis, small_disk
from tests.support.site import Site, wait_for
from tests.support.student import Student

ROWS = 12_000


@pytest.fixture
def services(tmp_path):
    with Postgres() as database, Redis() as broker:
        site = Deployment(tmp_path, DATABASE_URL=database.url, CELERY_BROKER_URL=broker.url)
        try:
            yield site.start_all(), database, broker
        finally:
            site.stop()


@pytest.fixture
def small_disk_site(tmp_path):
    with small_disk(tmp_path / "data", RESERVE_BYTES // 2**20 + 60):
        site = Site(tmp_path, DATABASE_URL="", CELERY_BROKER_URL="")
        try:
            yield site.start()
        finally:
            site.stop()


def notes_of(site, token):
    return site.api(token, "notes/?page_size=1")["count"]


def start_large_import(site):
    token = site.json("adduser", "importer")["token"]
    job = site.upload(token, write_table(site.folder / "large.csv", ROWS))
    wait_for(lambda: notes_of(site, token))
    return token, job


def fill(disk, leaving=0):
    with (filler := disk / "filler").open("wb", buffering=0) as file:
        with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):  # noqa: PT012
            while True:
                file.write(bytes(2**20))
        file.truncate(file.tell() - leaving)
    return filler


def test_without_the_broker_people_study_and_jobs_wait_for_it(services):
    site, _, broker = services
    student = Student(site)

    broker.__exit__()
    with student.studying():
        job = student.api("jobs/", {"kind": "optimize"})["id"]
        wait_for(lambda: {"default", "heavy"} <= set(site.health()["missing"]))
    assert student.api(f"jobs/{job}/")["status"] == "queued"
    broker.__enter__()  # The broker restarts with empty queues.

    assert site.finished(student.token, job)["status"] == "done"
    wait_for(lambda: site.health()["status"] == "ok")
    assert not student.refusals
    student.check_each_answer_is_there_once()


def test_a_crash_of_the_database_loses_no_answer_and_an_import_goes_on(services):
    site, database, _ = services
    student = Student(site)

    with student.studying():
        importer, job = start_large_import(site)
        database.crash()
        wait_for(lambda: student.refusals)
        assert requests.get(f"{site.url}/healthz").status_code == 503
        database.start()
        job = site.finished(importer, job)

    assert "lost the database" in site.output
    assert (job["status"], job["result"]["notes"], notes_of(site, importer)) == ("done", ROWS, ROWS)
    assert student.refusals.keys() == {503}
    student.check_each_answer_is_there_once()
    wait_for(lambda: site.health()["status"] == "ok")


def test_an_import_stops_before_it_fills_the_disk_and_others_notice_nothing(small_disk_site):
    student = Student(small_disk_site)
    importer = small_disk_site.json("adduser", "importer")["token"]
    fill(small_disk_site.folder / "data", leaving=RESERVE_BYTES + 3 * 2**20)

    with student.studying():
        job = small_disk_site.finished(
            importer, small_disk_site.upload(importer, write_table(small_disk_site.folder / "a.csv", ROWS))
        )

    assert (job["status"], job["error"], notes_of(small_disk_site, importer)) == ("failed", DISK_FULL, 0)
    assert job["progress"] < 1
    assert not student.refusals
    student.check_each_answer_is_there_once()


def test_a_disk_that_something_else_fills_during_an_import_costs_no_answer(small_disk_site):
    student = Student(small_disk_site)

    with student.studying():
        importer, job = start_large_import(small_disk_site)
        filler = fill(small_disk_site.folder / "data")
        # The import deletes its uploaded file when it fails.
        wait_for(lambda: not any((small_disk_site.folder / "data/files/uploads").iterdir()))
        filler.unlink()
        job = small_disk_site.finished(importer, job)

    assert (job["status"], "disk" in job["error"], notes_of(small_disk_site, importer)) == ("failed", True, 0)
    student.check_each_answer_is_there_once()
    again = small_disk_site.upload(importer, write_table(small_disk_site.folder / "small.csv", 50))
    assert small_disk_site.finished(importer, again)["result"]["notes"] == 50

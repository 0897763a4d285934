"""gunicorn, PostgreSQL, prefork workers and beat, as docs/deployment.md starts them."""

import os
from contextlib import ExitStack

import pytest
import requests

from tests.support.deployment import Deployment
from tests.support.files import ANKI, need
from tests.support.histories import simulated_history, write_log
from tests.support.services import Postgres, Redis
from tests.support.site import Site, children_of, free_port, wait_for
from tests.support.student import Student

BASE_URL = "https://cards.example.org"


@pytest.fixture(params=["Redis", "RabbitMQ"])
def school(request, tmp_path):
    with ExitStack() as stack:
        broker = stack.enter_context(Redis()).url if request.param == "Redis" else os.getenv("TEST_AMQP_URL")
        need(broker, "needs TEST_AMQP_URL, such as amqp://guest:guest@127.0.0.1//")
        database = stack.enter_context(Postgres()).url
        site = Deployment(tmp_path, DATABASE_URL=database, CELERY_BROKER_URL=broker, SRSWEB_LOG_LEVEL="info")
        stack.callback(site.stop)
        yield site.start()


def test_workers_share_the_jobs_and_a_benchmark_delays_no_import(school):
    assert school.health() == {"status": "missing worker", "missing": ["default", "heavy", "beat"]}
    workers = [school.start_worker("default", concurrency=2), school.start_worker("default")]
    school.start_beat()
    wait_for(lambda: school.health()["missing"] == ["heavy"])
    assert [requests.get(f"{school.url}/healthz{query}").status_code for query in ("", "?strict")] == [
        200,
        503,
    ]
    wait_for(lambda: [len(children_of(worker)) for worker in workers] == [2, 1])

    scientist, student = Student(school, "scientist"), Student(school)
    log = write_log(school.folder / "log.csv", simulated_history(cards=600))
    school.json("importfile", "scientist", log)
    benchmark = scientist.api("jobs/", {"kind": "compare"})["id"]
    school.start_worker("heavy")
    wait_for(lambda: scientist.api(f"jobs/{benchmark}/")["stage"])
    assert requests.get(f"{school.url}/healthz?strict").json() == {"status": "ok", "missing": []}

    with student.studying():
        imported = school.finished(scientist.token, school.upload(scientist.token, ANKI / "current.apkg"))
    assert (imported["status"], imported["result"]["notes"]) == ("done", 66)
    assert scientist.api(f"jobs/{benchmark}/")["status"] == "running"
    scientist.api(f"jobs/{benchmark}/cancel/", {})
    assert school.finished(scientist.token, benchmark)["status"] == "cancelled"

    assert not student.refusals
    student.check_each_answer_is_there_once()
    assert f"Job {imported['id']} is done after" in school.output
    assert "POST /api/v1/cards/<int:pk>/answer/ 200 in" in school.output
    assert "Traceback" not in school.output


def test_behind_a_proxy_only_https_is_served_and_the_checks_are_clean(tmp_path):
    site = Site(
        tmp_path, SRSWEB_BASE_URL=BASE_URL, SRSWEB_LOG_LEVEL="INFO", DATABASE_URL="", CELERY_BROKER_URL=""
    )
    checked = site.run("check", "--deploy", "--fail-level", "WARNING")
    assert (checked.returncode, "no issues" in checked.stdout) == (0, True), checked.stderr

    link, address = site.json("adduser", "ada")["login_url"], f"http://127.0.0.1:{(port := free_port())}"
    site.start("--port", str(port))
    try:
        plain = requests.get(f"{address}/study/", allow_redirects=False)
        forwarded = {"Host": "cards.example.org", "X-Forwarded-Proto": "https"}
        secure = requests.get(link.replace(BASE_URL, address), headers=forwarded, allow_redirects=False)
        health = requests.get(f"{address}/healthz", allow_redirects=False)
    finally:
        site.stop()

    assert (plain.status_code, plain.headers["Location"]) == (301, f"{BASE_URL}/study/")
    assert (secure.headers["Location"], health.status_code) == ("/", 200)
    assert all(cookie.secure for cookie in secure.cookies)
    assert "max-age" in secure.headers["Strict-Transport-Security"]
    assert "GET /login/<str:secret>/ 302" in site.output
    assert link.split("/")[-2] not in site.output

"""Tests of the setup in docs/deployment.md: gunicorn, PostgreSQL, prefork workers and beat."""

import os
import re
import runpy
from contextlib import ExitStack

import pytest
import requests

from tests.support.deployment import Deployment
from tests.support.files import ANKI, ROOT
from tests.support.histories import simulated_history, write_log
from tests.support.services import Postgres, RabbitMQ, Redis, pgbouncer
from tests.support.site import Site, children_of, free_port, wait_for
from tests.support.student import Student

BASE_URL = "https://cards.example.org"


@pytest.fixture(params=[Redis, RabbitMQ])
def deployment(request, tmp_path):
    with ExitStack() as stack:
        broker = stack.enter_context(request.param()).url
        database = stack.enter_context(Postgres()).url
        site = Deployment(tmp_path, DATABASE_URL=database, CELERY_BROKER_URL=broker, SRSWEB_LOG_LEVEL="info")
        stack.callback(site.stop)
        yield site.start()


def test_workers_share_the_jobs_and_a_benchmark_delays_no_import(deployment):
    assert deployment.health() == {"status": "missing worker", "missing": ["default", "heavy", "beat"]}
    workers = [deployment.start_worker("default", concurrency=2), deployment.start_worker("default")]
    deployment.start_beat()
    wait_for(lambda: deployment.health()["missing"] == ["heavy"])
    assert [requests.get(f"{deployment.url}/healthz{query}").status_code for query in ("", "?strict")] == [
        200,
        503,
    ]
    wait_for(lambda: [len(children_of(worker)) for worker in workers] == [2, 1])

    scientist, student = Student(deployment, "scientist"), Student(deployment)
    log = write_log(deployment.folder / "log.csv", simulated_history(cards=600))
    deployment.json("importfile", "scientist", log)
    benchmark = scientist.api("jobs/", {"kind": "compare"})["id"]
    workers.append(deployment.start_worker("heavy"))
    wait_for(lambda: scientist.api(f"jobs/{benchmark}/")["stage"])
    assert requests.get(f"{deployment.url}/healthz?strict").json() == {"status": "ok", "missing": []}

    with student.studying():
        imported = deployment.finished(
            scientist.token, deployment.upload(scientist.token, ANKI / "current.apkg")
        )
    assert (imported["status"], imported["result"]["notes"]) == ("done", 66)
    # This job has to wait, because the benchmark occupies the heavy worker's only slot.
    fit = student.api("jobs/", {"kind": "optimize"})["id"]
    if deployment.environment["CELERY_BROKER_URL"].startswith("amqp"):
        wait_for(lambda: "delivery acknowledgement on channel" in deployment.output)
    assert scientist.api(f"jobs/{benchmark}/")["status"] == "running"
    scientist.api(f"jobs/{benchmark}/cancel/", {})
    assert deployment.finished(scientist.token, benchmark)["status"] == "cancelled"
    assert deployment.finished(student.token, fit)["status"] == "done"
    assert [worker.poll() for worker in workers] == [None] * 3

    assert not student.refusals
    student.check_each_answer_is_there_once()
    assert f"Job {imported['id']} is done after" in deployment.output
    assert "POST /api/v1/cards/<int:pk>/answer/ 200 in" in deployment.output
    assert "Traceback" not in deployment.output


def test_a_site_works_through_pgbouncer_in_transaction_mode(tmp_path):
    with Postgres() as database, pgbouncer(database) as url:
        site = Site(tmp_path, DATABASE_URL=url, CELERY_BROKER_URL="")
        token = site.json("adduser", "ada")["token"]
        site.json("importfile", "ada", ANKI / "current.apkg")
        assert site.json("optimize", "ada")["model"]
        assert site.json("exportfile", "ada", tmp_path / "log.csv")["size"]
        assert site.json("backup", tmp_path / "site.zip")["reviews"] == 766
        with site.start():
            assert site.api(token, "cards/?q=re:Velori")["count"]
            assert site.api(token, "stats/calibration/")["n"]


@pytest.mark.parametrize(("cores", "processes"), [(2, 2), (24, 16), (192, 16)])
def test_compose_stays_within_the_connections_that_postgresql_allows(cores, processes, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    monkeypatch.delenv("WEB_CONCURRENCY", raising=False)
    web = runpy.run_path(str(ROOT / "srsweb" / "gunicorn.py"))
    slots = [
        int(number) for number in re.findall(r"--concurrency (\d+)", (ROOT / "compose.yaml").read_text())
    ]

    # Each running job uses two connections, one of them for its heartbeat. Each worker's main process uses
    # one, and so does beat.
    connections = web["workers"] * web["threads"] + 2 * sum(slots) + len(slots) + 1
    assert (web["workers"], len(slots)) == (processes, 2)
    # PostgreSQL reserves three connections for superusers, and ten are left for management commands.
    assert connections <= 100 - 3 - 10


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
        login_page = link.replace(BASE_URL, address)
        without_cookie = requests.post(login_page, headers=forwarded | {"Referer": link})
        token = requests.get(login_page, headers=forwarded).cookies["srsweb_csrf"]
        form_headers = {"Origin": BASE_URL, "Cookie": f"srsweb_csrf={token}", "X-CSRFToken": token}
        secure = requests.post(login_page, headers=forwarded | form_headers, allow_redirects=False)
        health = requests.get(f"{address}/healthz", allow_redirects=False)
    finally:
        site.stop()

    assert (plain.status_code, plain.headers["Location"]) == (301, f"{BASE_URL}/study/")
    assert (secure.headers["Location"], health.status_code) == ("/", 200)
    assert all(cookie.secure for cookie in secure.cookies)
    assert "max-age" in secure.headers["Strict-Transport-Security"]
    assert without_cookie.status_code == 403
    assert "POST /login/<str:secret>/ 302" in site.output
    assert link.split("/")[-2] not in site.output

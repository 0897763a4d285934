"""A fit's report outlives its job, and other jobs can run while the fit computes."""

from datetime import timedelta
from time import monotonic
from types import SimpleNamespace

import pytest
from django.core.files import File
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape

from collection.importing.uploads import create_import_job, receive_file
from core.accounts import links
from core.jobs import running
from core.jobs.queueing import create_job, delete_old_jobs
from core.jobs.running import run_job
from core.models import Import, Job, ParameterSet
from scheduling.fitting import job
from scheduling.models import Fit
from tests.support.files import ANKI


@pytest.fixture
def during_the_computation(alice, monkeypatch):
    """Actions that are appended run once, in the middle of the next fit."""
    alice.import_file(ANKI / "current.apkg")
    actions, compare = [], job.compare_models

    def compare_after_actions(*arguments):
        while actions:
            actions.pop(0)()
        return compare(*arguments)

    monkeypatch.setattr(job, "compare_models", compare_after_actions)
    return actions


def status_after_one_try(queued):
    run_job(queued.pk)
    queued.refresh_from_db()
    return queued.status


def test_the_report_is_shown_after_its_job_is_forgotten(alice, client, clock):
    alice.import_file(ANKI / "current.apkg")
    first = alice.run("optimize")["reason"]
    alice.run("optimize")
    clock.shift(timedelta(days=31))
    delete_old_jobs(timezone.now())
    assert Job.objects.filter(kind="optimize").count() == 1
    Job.objects.filter(kind="optimize").delete()

    client.post(links.login_url(alice.user))
    assert escape(first) in client.get(reverse("import-report", args=[Import.objects.get().pk])).text
    assert escape(Fit.objects.latest("pk").reason) in client.get("/dashboard/model/").text
    assert "changed by hand" not in client.get("/dashboard/model/").text
    alice.post("model/reset/", status=204)
    assert "changed by hand" in client.get("/dashboard/model/").text


def test_an_import_runs_while_a_fit_computes_but_another_fit_waits(alice, during_the_computation, tmp_path):
    (table := tmp_path / "table.csv").write_text("imported meanwhile,back\n")
    with table.open("rb") as file:
        importing = create_import_job(receive_file(alice.user, File(file)), then_optimize=False)
    statuses = []
    for queued in (create_job(alice.user, "optimize"), importing):
        during_the_computation.append(lambda queued=queued: statuses.append(status_after_one_try(queued)))
    assert alice.run("optimize")["scores"]
    assert statuses == ["queued", "done"]
    assert len(alice.search("meanwhile")) == 1


def test_activation_waits_for_the_job_that_holds_the_lane(alice, during_the_computation, monkeypatch):
    other, reports_while_waiting = Job.objects.filter(pk=create_job(alice.user, "export").pk), []
    during_the_computation.append(lambda: other.update(status="running"))

    def finish_the_other_job(seconds):
        if other.filter(status="running").update(status="done"):
            reports_while_waiting.append(Job.objects.get(kind="optimize").checkpoint)

    monkeypatch.setattr(running, "time", SimpleNamespace(sleep=finish_the_other_job, monotonic=monotonic))
    assert alice.run("optimize")["scores"]
    assert reports_while_waiting == [{}]


def test_a_running_fit_is_cancelled_when_its_import_is_undone(alice, during_the_computation):
    during_the_computation.append(lambda: alice.run("undo_import", import_id=Import.objects.get().pk))
    assert status_after_one_try(create_job(alice.user, "optimize")) == "cancelled"
    assert not any(rows.exists() for rows in (Fit.objects, ParameterSet.objects, Job.objects.unfinished()))


def test_a_fit_whose_history_changed_meanwhile_starts_again(alice, during_the_computation):
    def ignore_all_reviews():
        for preset in alice.get("presets/")["results"]:
            alice.patch(f"presets/{preset['id']}/", {"ignore_reviews_before": "2026-04-16"})

    during_the_computation.append(ignore_all_reviews)
    assert "You have 0" in alice.run("optimize")["reason"]


def test_a_cancelled_fit_does_not_hide_the_last_report(alice, client):
    reason = alice.run("optimize")["reason"]
    alice.post(f"jobs/{create_job(alice.user, 'optimize').pk}/cancel/")
    client.post(links.login_url(alice.user))
    page = client.get("/dashboard/model/").text
    assert "was cancelled" in page
    assert escape(reason) in page

import pytest
from django.utils import timezone

from core.basics.errors import UserError
from core.collection_rules.decks import ensure_deck
from core.jobs import queueing, running
from core.jobs.queueing import HEARTBEAT_TIMEOUT, cancel_job, create_job, start_job, sweep
from core.jobs.running import run_job
from core.models import Deck, Job
from core.writes.chunks import Chunks

steps = []


def scripted(run):
    run.report(0.5, "Working")
    return steps.pop(0)(run)


@pytest.fixture
def job(alice, settings):
    settings.JOB_KINDS = {"scripted": {"run": f"{__name__}.scripted", "lane": "one"}}
    steps.clear()
    return create_job(alice.user, "scripted")


@pytest.fixture
def sent(monkeypatch):
    ids = []
    for module in (queueing, running):
        monkeypatch.setattr(module, "send", lambda job: ids.append(job.pk))
    return ids


def outcome(job):
    job.refresh_from_db()
    return job.status, job.result or job.error


def test_an_attempt_that_was_superseded_cannot_commit_a_chunk(job):
    def write_after_another_worker_has_taken_over(run):
        Job.objects.update(attempt=2)
        with Chunks(run.user).writing() as writer:
            ensure_deck(writer, "Late")

    steps.append(write_after_another_worker_has_taken_over)
    run_job(job.pk)

    assert not Deck.objects.exists()
    assert outcome(job) == ("running", "")


def test_a_duplicate_message_runs_the_job_once(job):
    steps.extend([lambda run: "first", lambda run: "second"])
    run_job(job.pk)
    run_job(job.pk)
    assert outcome(job) == ("done", "first")


@pytest.mark.parametrize(
    ("error", "shown"), [(UserError("No."), "No."), (KeyError("secret"), "Something went")]
)
def test_a_failure_is_told_in_plain_words(job, error, shown):
    def fail(run):
        raise error

    steps.append(fail)
    run_job(job.pk)
    status, message = outcome(job)
    assert status == "failed"
    assert message.startswith(shown)


def test_a_job_without_a_heartbeat_is_resent_and_its_old_attempt_can_no_longer_write(job, clock, sent):
    def stall(run):
        clock.shift(HEARTBEAT_TIMEOUT * 2)
        sweep(timezone.now())
        run_job(sent.pop())
        return "too late"

    steps.extend([stall, lambda run: "resumed"])
    run_job(job.pk)
    assert outcome(job) == ("done", "resumed")


def test_the_sweeper_leaves_fresh_jobs_alone(job, sent):
    sweep(timezone.now())
    assert sent == []


def test_a_job_that_keeps_killing_its_worker_gives_up(job):
    Job.objects.update(crashes=running.MAX_CRASHES)
    run_job(job.pk)
    assert "worker died" in outcome(job)[1]


def test_a_running_job_stops_at_its_next_report_when_cancelled(job):
    steps.append(lambda run: (cancel_job(job), run.report(0.6, "More")))
    run_job(job.pk)
    assert outcome(job)[0] == "cancelled"


def test_a_job_goes_back_to_the_queue_when_the_worker_shuts_down(job):
    running.shutting_down.set()
    try:
        run_job(job.pk)
    finally:
        running.shutting_down.clear()
    assert outcome(job)[0] == "queued"


def test_jobs_of_one_lane_run_one_after_another(job, alice, sent):
    second = create_job(alice.user, "scripted")
    steps.append(lambda run: (run_job(second.pk), outcome(second)[0])[1])
    run_job(job.pk)
    assert outcome(job) == ("done", "queued")
    assert sent == [second.pk]


def test_asking_twice_queues_one_job(job, alice):
    assert start_job(alice.user, "scripted") == job


def test_the_sweeper_resends_a_limited_number_of_jobs_and_skips_blocked_ones(job, alice, bob, clock, sent):
    waiting = [job.pk, *(create_job(alice.user, "scripted").pk for _ in range(60))]
    clock.shift(HEARTBEAT_TIMEOUT * 2)
    for _ in range(2):
        sweep(timezone.now())
    assert sent == waiting[:50]

    sent.clear()
    other = create_job(bob.user, "scripted")
    clock.shift(HEARTBEAT_TIMEOUT * 2)
    Job.objects.filter(pk=job.pk).update(status="running", heartbeat_at=timezone.now())
    sweep(timezone.now())
    assert sent == [other.pk]

"""Runs a job: claims its row, sends heartbeats while it works, and records the outcome."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

from django.conf import settings
from django.db import Error, IntegrityError, connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from core.basics.errors import UserError
from core.basics.waiting import explain_wait
from core.jobs.queueing import requeue_dead, send
from core.models import Job
from core.writes.failures import DISK_FULL, is_database_unavailable, is_disk_full
from core.writes.writer import checking_before_writes

logger = logging.getLogger(__name__)

MAX_CRASHES = 3
_HEARTBEAT_S = 5
_REPORT_EVERY_S = 0.3
CRASHED = f"The worker died {MAX_CRASHES} times in this job, perhaps for lack of memory."
UNEXPECTED = "Something went wrong. The server’s log says what."

shutting_down = threading.Event()
Listener = Callable[[float, str], None]


class Cancelled(Exception):
    pass


class Paused(BaseException):
    """Raised to stop this attempt so that a later attempt can continue the job.

    It is not a subclass of `Exception`, so it bypasses the handlers with which jobs roll back after a
    failure.
    """


class JobRun:
    """The object through which a job's function reads its arguments and reports progress during one attempt.

    A later attempt calls the function again from the start, so the function must be safe to repeat.
    """

    def __init__(self, job: Job, listener: Listener | None = None) -> None:
        self.job, self.user, self.arguments = job, job.owner, job.arguments
        self._listener = listener
        self._row = Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Job.Status.RUNNING)
        self._reported_at, self._progress, self._stage = 0.0, 0.0, ""

    @property
    def key(self) -> UUID:
        """A UUID that is the same in every attempt of the job, so that a change is recorded only once."""
        return uuid5(NAMESPACE_OID, f"job {self.job.pk} {self.job.created_at}")

    def report(self, progress: float, stage: str, *, must_finish: bool = False) -> None:
        """Record the job's progress, and stop the job if necessary.

        Raise `Paused` if the worker is shutting down, and `UserError` if the job has crashed too often. Raise
        `Cancelled` if cancellation was requested, unless `must_finish` marks a stage that must finish.
        """
        if shutting_down.is_set():
            raise Paused
        if self._listener:
            self._listener(progress, stage)
        self._progress = progress
        if stage == self._stage and time.monotonic() - self._reported_at < _REPORT_EVERY_S:
            return
        self._reported_at, self._stage = time.monotonic(), stage
        self.write(progress=progress, stage=stage)
        # A stage that must finish, such as cleaning up, is allowed one more crash.
        if self.job.crashes >= MAX_CRASHES + must_finish:
            raise UserError(CRASHED)
        if not must_finish and self._row.filter(cancel_requested=True).exists():
            raise Cancelled

    def explain_wait(self, reason: str | None) -> None:
        if self._listener:
            self._listener(self._progress, reason or self._stage)
        with suppress(Error, Paused):  # The job notices either at its next report.
            self.write(stage=reason or self._stage)

    def save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Store the data that a later attempt will find in `job.checkpoint`."""
        self.write(checkpoint=checkpoint)
        self.job.checkpoint = checkpoint

    def write(self, **columns: Any) -> None:
        if not self._row.update(**{"heartbeat_at": timezone.now()} | columns):
            raise Paused  # This attempt was presumed dead, and the job has been queued for another attempt.

    @contextmanager
    def lane_released(self) -> Iterator[None]:
        """Let the learner's other jobs of this lane run during the block, which must write nothing.

        After the block, this waits until the lane is free again.
        """
        self.write(holds_lane=False)
        _send_next_in_lane(self.job)
        yield
        while not self._take_lane():
            self.report(self._progress, "Waiting for another job")
            time.sleep(1)
            requeue_dead(timezone.now())

    def _take_lane(self) -> bool:
        try:
            with transaction.atomic():
                self.write(holds_lane=True)
        except IntegrityError:
            return False
        return True

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        stop = threading.Event()

        def beat() -> None:
            while not stop.wait(_HEARTBEAT_S):
                with suppress(Error, Paused):
                    self.write()
                connection.close()

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()


def run_job(job_id: int, listener: Listener | None = None) -> None:
    """Claim the job and run one attempt. If several calls are made for the same job, only one claims it."""
    if (job := _claim(job_id)) is None:
        return
    run, began = JobRun(job, listener), time.monotonic()
    logger.info("Job %s (%s) of user %s begins attempt %s.", job.pk, job.kind, job.owner_id, job.attempt)
    with suppress(Paused), run.heartbeat():
        outcome = _attempt(run)
        logger.info("Job %s is %s after %.1f s.", job.pk, outcome["status"], time.monotonic() - began)
        # If the database is unavailable, this write fails and `sweep` queues the job again later.
        run.write(**outcome)
    _send_next_in_lane(job)


def _send_next_in_lane(job: Job) -> None:
    waiting = Job.objects.ready().filter(owner=job.owner_id, lane=job.lane)
    if not shutting_down.is_set() and (following := waiting.first()):
        send(following)


def run_in_this_process(job: Job, listener: Listener) -> Job:
    """Run a job in this process, waiting first for any running job in the same lane to finish."""
    while True:
        run_job(job.pk, listener)
        job.refresh_from_db()
        if job.is_finished:
            return job
        listener(0, "Waiting for another job")
        time.sleep(1)
        requeue_dead(timezone.now())


def _claim(job_id: int) -> Job | None:
    queued = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED)
    try:
        with transaction.atomic():
            if queued.update(
                status=Job.Status.RUNNING,
                holds_lane=True,
                attempt=F("attempt") + 1,
                heartbeat_at=timezone.now(),
            ):
                return Job.objects.select_related("owner").get(pk=job_id)
    except IntegrityError:
        # Another job is running in this lane. When that job ends, it sends the next waiting job to a worker.
        pass
    return None


def _attempt(run: JobRun) -> dict[str, Any]:
    """Call the job's function, and return the values of the job columns that record the outcome."""
    outcome: dict[str, Any]
    token = explain_wait.set(run.explain_wait)
    try:
        # Each transaction also updates the job's row, so only the latest attempt can commit one.
        with checking_before_writes(run.write):
            result = import_string(settings.JOB_KINDS[run.job.kind]["run"])(run)
        if afterwards := settings.JOB_KINDS[run.job.kind].get("afterwards"):
            import_string(afterwards)(run.user)
        outcome = {"status": Job.Status.DONE, "result": result, "progress": 1.0}
    except Paused:
        return {"status": Job.Status.QUEUED, "heartbeat_at": None}
    except (Cancelled, KeyboardInterrupt):
        outcome = {"status": Job.Status.CANCELLED}
    except UserError as error:
        outcome = {"status": Job.Status.FAILED, "error": str(error)}
    except Exception as error:
        if is_database_unavailable(error):
            logger.warning("Job %s lost the database: %s", run.job.pk, error)
            connection.close()
            return {"status": Job.Status.QUEUED, "heartbeat_at": None, "crashes": F("crashes") + 1}
        logger.exception("Job %s (%s) failed.", run.job.pk, run.job.kind)
        outcome = {"status": Job.Status.FAILED, "error": DISK_FULL if is_disk_full(error) else UNEXPECTED}
    finally:
        explain_wait.reset(token)
    return outcome | {"stage": "", "finished_at": timezone.now()}

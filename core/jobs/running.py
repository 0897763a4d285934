"""Running a job: claim it, keep it alive, record how it ended."""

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

from core.domain.errors import UserError
from core.jobs.queueing import requeue_dead, send
from core.models import Job
from core.writes.failures import DISK_FULL, is_database_away, is_disk_full

logger = logging.getLogger(__name__)

MAX_CRASHES = 3
_HEARTBEAT_S = 5
_REPORT_EVERY_S = 0.3
_UNEXPECTED = "Something went wrong. The server’s log says what."

shutting_down = threading.Event()
Listener = Callable[[float, str], None]


class Cancelled(Exception):
    pass


class Paused(BaseException):
    """The job goes on in another attempt. Not an `Exception`, so that no job cleans up for it."""


class JobRun:
    """One attempt at a job, as the job's function sees it. The function may be run again from the top."""

    def __init__(self, job: Job, listener: Listener | None = None) -> None:
        self.job, self.user, self.arguments = job, job.owner, job.arguments
        self._listener = listener
        self._row = Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Job.Status.RUNNING)
        self._reported_at, self._progress, self._stage = 0.0, 0.0, ""

    @property
    def key(self) -> UUID:
        """The same in every attempt, for a change that must be recorded once."""
        return uuid5(NAMESPACE_OID, f"job {self.job.pk} {self.job.created_at}")

    def report(self, progress: float, stage: str, *, firm: bool = False) -> None:
        """Say how far the job is. This is also where it is paused or, unless `firm`, cancelled."""
        if shutting_down.is_set():
            raise Paused
        if self._listener:
            self._listener(progress, stage)
        if stage == self._stage and time.monotonic() - self._reported_at < _REPORT_EVERY_S:
            return
        self._reported_at, self._progress, self._stage = time.monotonic(), progress, stage
        self.write(progress=progress, stage=stage)
        if self.job.crashes >= MAX_CRASHES + firm:  # A firm stage, such as cleaning up, gets one more try.
            raise UserError(f"The worker died {MAX_CRASHES} times in this job, perhaps for lack of memory.")
        if not firm and self._row.filter(cancel_requested=True).exists():
            raise Cancelled

    def save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """What a later attempt finds in `job.checkpoint`."""
        self.write(checkpoint=checkpoint)
        self.job.checkpoint = checkpoint

    def write(self, **columns: Any) -> None:
        if not self._row.update(**{"heartbeat_at": timezone.now()} | columns):
            raise Paused  # Taken for dead, and another attempt has it now.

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
    """However often this is called for one job, one call runs it."""
    if (job := _claim(job_id)) is None:
        return
    run, began = JobRun(job, listener), time.monotonic()
    logger.info("Job %s (%s) of user %s begins attempt %s.", job.pk, job.kind, job.owner_id, job.attempt)
    with suppress(Paused), run.heartbeat():
        ending = _attempt(run)
        logger.info("Job %s is %s after %.1f s.", job.pk, ending["status"], time.monotonic() - began)
        run.write(**ending)  # If the database is still away, the sweeper takes over.
    _send_next_in_lane(job)


def _send_next_in_lane(job: Job) -> None:
    waiting = Job.objects.ready().filter(owner=job.owner_id, lane=job.lane)
    if not shutting_down.is_set() and (following := waiting.first()):
        send(following)


def run_here(job: Job, listener: Listener) -> Job:
    """Run a job in this process, after any other of its lane."""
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
        pass  # Its lane is busy, and the job that holds it sends this one on.
    return None


def _attempt(run: JobRun) -> dict[str, Any]:
    """Call the job's function, and return the columns that say how it went."""
    ending: dict[str, Any]
    try:
        result = import_string(settings.JOB_KINDS[run.job.kind]["run"])(run)
        ending = {"status": Job.Status.DONE, "result": result, "progress": 1.0}
    except Paused:
        return {"status": Job.Status.QUEUED, "heartbeat_at": None}
    except (Cancelled, KeyboardInterrupt):
        ending = {"status": Job.Status.CANCELLED}
    except UserError as error:
        ending = {"status": Job.Status.FAILED, "error": str(error)}
    except Exception as error:
        if is_database_away(error):
            logger.warning("Job %s lost the database: %s", run.job.pk, error)
            connection.close()
            return {"status": Job.Status.QUEUED, "heartbeat_at": None, "crashes": F("crashes") + 1}
        logger.exception("Job %s (%s) failed.", run.job.pk, run.job.kind)
        ending = {"status": Job.Status.FAILED, "error": DISK_FULL if is_disk_full(error) else _UNEXPECTED}
    return ending | {"stage": "", "finished_at": timezone.now()}

"""The entry point of the worker processes that `serve` starts.

Each process stops when the parent closes its standard input pipe or dies. A worker also ends soon after
its last job, so that the job's memory is freed, and the parent starts a new one.
"""

import os
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import django
from celery import signals
from celery.exceptions import SecurityWarning

GRACE_S = 4
IDLE_S = 10


class Role(NamedTuple):
    queue: str
    threads: int
    polling_s: float  # Asking the embedded broker for work is most of what an idle worker does.


ROLES = {"default worker": Role("default", 4, 0.4), "heavy worker": Role("heavy", 2, 1.0)}


class _Activity:
    """Follows the tasks of this worker."""

    def __init__(self) -> None:
        self._running: set[str] = set()
        self._last_job_ended = time.monotonic()
        signals.task_prerun.connect(self._began, weak=False)
        signals.task_postrun.connect(self._ended, weak=False)

    def wait_until_idle_after_work(self) -> None:
        """Return once the worker is idle and has imported NumPy, as all work that takes much memory does."""
        while "numpy" not in sys.modules or self._running or time.monotonic() < self._last_job_ended + IDLE_S:
            time.sleep(1)

    def _began(self, task_id: str, **arguments: Any) -> None:
        self._running.add(task_id)

    def _ended(self, task_id: str, task: Any, **arguments: Any) -> None:
        if task.name == "core.tasks.run_job":
            self._last_job_ended = time.monotonic()
        self._running.discard(task_id)


def main(role: Role) -> None:
    pipe = _move_pipe_off_stdin()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's system checks would import every view into each worker.
    django.setup()
    from core.jobs.running import shutting_down
    from srsweb import broker
    from srsweb.celery import app

    def stop_after(wait: Callable[[], object]) -> None:
        wait()
        shutting_down.set()
        signal.raise_signal(signal.SIGTERM)
        time.sleep(GRACE_S)
        # If a job has not paused by now, the periodic sweep for interrupted jobs resumes it later.
        os._exit(0)

    for wait in (lambda: os.read(pipe, 1), _Activity().wait_until_idle_after_work):
        threading.Thread(target=stop_after, args=[wait], daemon=True).start()
    # Celery warns any user in the sudo group to use --uid, an option that `serve` does not have.
    warnings.simplefilter("ignore", SecurityWarning)
    broker.poll_every(role.polling_s)
    # Celery's command line would import 10 MB of libraries for its interactive shell.
    worker = app.Worker(
        hostname=f"{role.queue}@{socket.gethostname()}",
        queues=[role.queue],
        pool_cls="threads",
        concurrency=role.threads,
        without_gossip=True,
        without_mingle=True,
        quiet=True,
    )
    worker.start()
    sys.exit(worker.exitcode)


def _move_pipe_off_stdin() -> int:
    """Move the parent's pipe from stdin to a new file descriptor, and return that descriptor.

    On Windows, importing NumPy or SciPy hangs while another thread is waiting to read from stdin.
    """
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe


if __name__ == "__main__":
    main(ROLES[sys.argv[1]])

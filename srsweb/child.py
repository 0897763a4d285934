"""The entry point of the worker and beat processes that `serve` starts.

Each process stops when the parent closes its standard input pipe or dies.
"""

import os
import signal
import sys
import threading
import time
import warnings
from pathlib import Path

import django
from celery.exceptions import SecurityWarning

GRACE_S = 4
_WORKER = ["worker", "--pool=threads", "--without-gossip", "--without-mingle"]
ROLES = {
    "default worker": [*_WORKER, "--queues=default", "--concurrency=4", "--hostname=default@%h"],
    "heavy worker": [*_WORKER, "--queues=heavy", "--concurrency=2", "--hostname=heavy@%h"],
    "beat": ["beat"],
}


def main(role: str) -> None:
    pipe = _move_pipe_off_stdin()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's system checks would import every view into each worker.
    django.setup()
    from core.jobs.running import shutting_down
    from srsweb import broker
    from srsweb.celery import app

    def stop_with_parent() -> None:
        os.read(pipe, 1)
        if role != "beat":  # Beat runs no jobs, so it can exit at once.
            shutting_down.set()
            signal.raise_signal(signal.SIGTERM)
            time.sleep(GRACE_S)
        # If a job has not paused by now, the periodic sweep for interrupted jobs resumes it later.
        os._exit(0)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    # Celery warns any user in the sudo group to use --uid, an option that `serve` does not have.
    warnings.simplefilter("ignore", SecurityWarning)
    broker.shorten_polling_interval()
    app.start(["--quiet", *ROLES[role]])


def _move_pipe_off_stdin() -> int:
    """Move the parent's pipe from stdin to a new file descriptor, and return that descriptor.

    On Windows, importing NumPy or SciPy hangs while another thread is waiting to read from stdin.
    """
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe


if __name__ == "__main__":
    main(sys.argv[1])

"""A worker or beat, as `serve` starts them. Each stops when its parent closes the pipe or dies."""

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
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would import every page into each worker.
    django.setup()
    from core.jobs.running import shutting_down
    from srsweb import broker
    from srsweb.celery import app

    def stop_with_parent() -> None:
        os.read(pipe, 1)
        if role != "beat":  # Beat has nothing to finish.
            shutting_down.set()
            signal.raise_signal(signal.SIGTERM)
            time.sleep(GRACE_S)
        os._exit(0)  # A job that has not paused by now is resumed by the sweeper.

    threading.Thread(target=stop_with_parent, daemon=True).start()
    # It advises a --uid option that `serve` does not have, to anyone in the sudo group.
    warnings.simplefilter("ignore", SecurityWarning)
    broker.poll_briskly()
    app.start(["--quiet", *ROLES[role]])


def _move_pipe_off_stdin() -> int:
    """On Windows, importing NumPy or SciPy hangs for as long as another thread waits to read from stdin."""
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe


if __name__ == "__main__":
    main(sys.argv[1])

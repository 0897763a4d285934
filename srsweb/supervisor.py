"""Runs the workers as child processes of the web server, and beat as a thread. It restarts any that end."""

import logging
import os
import subprocess
import sys
import threading
from typing import Self

from celery import beat

from srsweb.celery import app

logger = logging.getLogger(__name__)

_CHECK_EVERY_S = 0.5


class Supervisor:
    def __init__(self, *roles: str) -> None:
        self._children = {role: _start(role) for role in roles}
        self._beat = _start_beat()
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._restart_exited_children, daemon=True)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._watcher.join()
        for child in self._children.values():
            assert child.stdin is not None
            child.stdin.close()
        for child in self._children.values():
            child.wait()

    def _restart_exited_children(self) -> None:
        while not self._stopping.wait(_CHECK_EVERY_S):
            if not self._beat.is_alive():
                logger.warning("Beat ended; starting it again.")
                self._beat = _start_beat()
            for role, child in self._children.items():
                if child.poll() is not None:
                    level = logging.WARNING if child.returncode else logging.INFO
                    logger.log(level, "The %s ended with code %s; starting it again.", role, child.returncode)
                    assert child.stdin is not None
                    child.stdin.close()
                    self._children[role] = _start(role)


def _start_beat() -> threading.Thread:
    """Beat only sends messages, and a process of its own would take 80 MB."""
    thread = threading.Thread(
        target=beat.Service(app, scheduler_cls=app.conf.beat_scheduler).start, daemon=True
    )
    thread.start()
    return thread


def _start(role: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        # -P keeps the current directory off `sys.path`, where a folder named "core" would shadow srsweb's
        # package.
        [sys.executable, "-P", "-m", "srsweb.child", role],
        # With these settings, glibc returns the memory of a job's arrays to the system when they are freed.
        env={"MALLOC_MMAP_THRESHOLD_": "1048576", "MALLOC_ARENA_MAX": "2"} | dict(os.environ),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        # In a new session the child does not receive Ctrl-C. The parent receives it and stops the children
        # cleanly.
        start_new_session=True,
        # This flag has the same effect on Windows.
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )

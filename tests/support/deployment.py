"""Runs a site as docs/deployment.md describes for many learners: gunicorn, prefork workers and beat."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import requests

from tests.support.files import ROOT
from tests.support.site import Site, free_port, wait_for

SELF_KILL_ENVIRONMENT = {"DJANGO_SETTINGS_MODULE": "tests.faults.settings", "PYTHONPATH": str(ROOT)}


class Deployment(Site):
    def __init__(self, folder, **environment):
        super().__init__(folder, **environment)
        self.processes = []

    def start(self, workers=2):
        """Migrate the database and start gunicorn, without Celery workers or beat."""
        assert (done := self.run("migrate")).returncode == 0, done.stderr
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        self.spawn("gunicorn", "-c", "python:srsweb.gunicorn", f"--bind={address}", f"--workers={workers}")
        wait_for(self._answers)
        return self

    def start_worker(self, queue, concurrency=1):
        # This is the name that the manual uses, so two workers of one queue have the same name.
        name = f"--hostname={queue}@%h"
        return self.spawn(
            "celery", "-A", "srsweb", "worker", "-Q", queue, f"--concurrency={concurrency}", name
        )

    def start_beat(self):
        return self.spawn("celery", "-A", "srsweb", "beat")

    def start_all(self):
        self.start()
        self.start_worker("default")
        self.start_worker("heavy")
        self.start_beat()
        wait_for(lambda: not self.health()["missing"])
        return self

    def spawn(self, program, *arguments):
        with (self.folder / "output").open("a") as output:
            process = subprocess.Popen(
                [Path(sys.executable).with_name(program), *arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def stop(self):
        while self.processes:
            kill_with_children(self.processes.pop())

    def _answers(self):
        assert self.processes[-1].poll() is None, self.output
        with suppress(requests.ConnectionError):
            return self.health()
        return None


def kill_with_children(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()

"""A real `srsweb serve`, with its workers and beat, on a data folder of its own."""

import itertools
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg
import requests

from tests.support.files import need

# CI points this at a wheel installed in a clean environment.
COMMAND = os.environ.get("SRSWEB_TEST_COMMAND") or str(Path(sys.executable).with_name("srsweb"))
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
# Sites that run at once must not share a queue.
_redis_databases = itertools.cycle(range(2 + _WORKER % 2, 16, 2))


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def children_of(process):
    need(Path("/proc/self/task").exists(), "reads the process tree from /proc")
    tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for task in tasks for pid in task.read_text().split()]


class Site:
    def __init__(self, folder, **environment):
        self.folder, self.process, self.url = folder, None, None
        self.environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
        self.environment |= {"SRSWEB_DATA_DIR": str(folder / "data"), **environment}

    def run(self, *arguments):
        return subprocess.run(
            [COMMAND, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def json(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def start(self, *arguments):
        with (self.folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                [COMMAND, "serve", "--port", "0", *arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        wait_for(lambda: "running at" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        self.url = re.search(r"running at (\S+)/", self.output)[1]
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
        return self.process and self.process.wait(30)

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def api(self, token, path, data=None, method=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        body = None if data is None else json.dumps(data).encode()
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", body, headers, method=method)
        with urllib.request.urlopen(request) as response:
            return json.load(response)

    def upload(self, token, path):
        """Starts an import, and returns its job's id."""
        with path.open("rb") as file:
            reply = requests.post(
                f"{self.url}/api/v1/imports/",
                files={"file": file},
                headers={"Authorization": f"Bearer {token}"},
            )
        assert reply.status_code == 201, reply.text
        return reply.json()["job"]["id"]

    def finished(self, token, job_id):
        return wait_for(lambda: (job := self.api(token, f"jobs/{job_id}/"))["finished_at"] and job, 300)

    def health(self):
        return requests.get(f"{self.url}/healthz").json()


@contextmanager
def fresh_site(folder, kind=Site):
    """On SQLite and the embedded broker, or on what TEST_DATABASE_URL and TEST_CELERY_BROKER_URL name."""
    server, broker = (os.environ.get(f"TEST_{name}", "") for name in ("DATABASE_URL", "CELERY_BROKER_URL"))
    database = f"srsweb_site_{uuid4().hex}"
    site = kind(
        folder,
        DATABASE_URL=server and urlsplit(server)._replace(path=f"/{database}").geturl(),
        CELERY_BROKER_URL=broker and urlsplit(broker)._replace(path=f"/{next(_redis_databases)}").geturl(),
    )
    _administer(server, f"create database {database}")
    try:
        yield site
    finally:
        site.stop()
        _administer(server, f"drop database {database} with (force)")


def _administer(server, statement):
    if server:
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(statement)

"""Runs a real `srsweb serve`, with its workers and beat, on a separate data folder."""

import atexit
import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from uuid import uuid4

import requests

from tests.support.files import need

# CI sets SRSWEB_TEST_COMMAND to test a wheel that is installed in a clean environment.
COMMAND = os.environ.get("SRSWEB_TEST_COMMAND") or str(Path(sys.executable).with_name("srsweb"))
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
# Sites that run at the same time must not share a queue, so each xdist worker uses different Redis databases.
_redis_databases = itertools.cycle(range(2 + _WORKER % 4, 16, 4))
# This runs one command for each line of its input.
_COMMAND_LOOP = """
import json, sys
from django.core.management import call_command
from django.db import connection
for line in sys.stdin:
    call_command(*json.loads(line))
    connection.close()
    sys.stdout.flush()
"""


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
        self.command, self._command_loop = [COMMAND], None
        self.environment = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
        self.environment |= {"SRSWEB_DATA_DIR": str(folder / "data"), **environment}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def run(self, *arguments):
        return subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def hide_module(self, name):
        """Make the module fail to import in this site's processes, as if it were not installed."""
        (self.folder / "sitecustomize.py").write_text(f"import sys; sys.modules[{name!r}] = None")
        self.environment["PYTHONPATH"] = str(self.folder)

    def shell(self, code):
        assert (done := self.run("shell", "-v0", "-c", code)).returncode == 0, done.stderr

    def json(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def add_user(self, name, *options):
        """Return the output of `adduser`. One process serves all calls, because each start is slow."""
        self._command_loop = self._command_loop or subprocess.Popen(
            [*self.command, "shell", "-v0", "-c", _COMMAND_LOOP],
            env=self.environment,
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        print(json.dumps(["adduser", name, *options, "--json"]), file=self._command_loop.stdin, flush=True)
        return json.loads(self._command_loop.stdout.readline())

    def start(self, *arguments):
        with (self.folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--port", "0", *arguments],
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
        if self._command_loop:
            self._command_loop.communicate()
            self._command_loop = None
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
        return self.process and self.process.wait(30)

    @contextmanager
    def stopped(self):
        """Stop the server, and start it again at the same address afterwards."""
        self.stop()
        assert "Traceback" not in self.output
        try:
            yield
        finally:
            self.start("--port", str(urlsplit(self.url).port))

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def api(self, token, path, data=None, method=None):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        body = None if data is None else json.dumps(data).encode()
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", body, headers, method=method)
        with urllib.request.urlopen(request) as response:
            return json.loads(response.read() or "null")

    def upload(self, token, path):
        """Upload a file for import, and return the id of the import job."""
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
def fresh_site(folder, kind=Site, *, migrated=True):
    """Yield a new site, not yet started, and stop it afterwards.

    The site uses SQLite and the embedded broker, unless TEST_DATABASE_URL and TEST_CELERY_BROKER_URL name
    servers. With `migrated`, its database is copied from a migrated template, which is faster than migrating.
    """
    server, broker = (os.environ.get(f"TEST_{name}", "") for name in ("DATABASE_URL", "CELERY_BROKER_URL"))
    database = f"srsweb_site_{uuid4().hex}"
    site = kind(
        folder,
        DATABASE_URL=server and urlsplit(server)._replace(path=f"/{database}").geturl(),
        CELERY_BROKER_URL=broker and urlsplit(broker)._replace(path=f"/{next(_redis_databases)}").geturl(),
    )
    if server:
        template = (
            _template_site().environment["DATABASE_URL"].rpartition("/")[2] if migrated else "template1"
        )
        _administer(server, f"create database {database} template {template}")
    elif migrated:
        (folder / "data").mkdir(mode=0o700)
        for file in (_template_site().folder / "data").glob("srsweb.sqlite3*"):
            shutil.copy(file, folder / "data")
    try:
        yield site
    finally:
        site.stop()
        if server:
            _administer(server, f"drop database {database} with (force)")


@cache
def _template_site():
    atexit.register((cleanup := ExitStack()).close)
    folder = Path(cleanup.enter_context(TemporaryDirectory()))
    site = cleanup.enter_context(fresh_site(folder, migrated=False))
    assert (done := site.run("migrate")).returncode == 0, done.stderr
    return site


def _administer(server, statement):
    # psycopg is imported here so that the SQLite tests also run on machines where it cannot be imported.
    import psycopg

    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(statement)

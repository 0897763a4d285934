"""Private servers and disks for tests that need to crash a server or fill a disk."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.deployment import kill_with_children
from tests.support.files import need, program
from tests.support.site import free_port, listens, wait_for


class Redis:
    def __init__(self):
        need(shutil.which("redis-server"), "needs redis-server")
        self._port = free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"

    def __enter__(self):
        options = ["--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self._process = subprocess.Popen(["redis-server", *options], stdout=subprocess.DEVNULL)
        wait_for(lambda: listens(self._port))
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()


class Postgres:
    def __init__(self):
        debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
        self._control = shutil.which("pg_ctl", path=os.pathsep.join([os.environ["PATH"], *debian]))
        need(self._control, "needs PostgreSQL's server programs")
        self._user = _unprivileged_user()
        self._port = free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self._port}/postgres"

    def __enter__(self):
        self._folder = tempfile.mkdtemp(prefix="srsweb-postgres-")
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-o", "--username=postgres --auth=trust --encoding=UTF8 --no-locale --no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        self.crash()
        shutil.rmtree(self._folder)

    @property
    def pid(self):
        return int(Path(self._folder, "postmaster.pid").read_text().split()[0])

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder}"
        self._run("start", "-o", options, "-l", f"{self._folder}/log", "-t", "300")

    def crash(self):
        """Stop the server without a checkpoint, so that the next start has to run crash recovery."""
        self._run("stop", "-m", "immediate")

    def _run(self, *arguments):
        command = [self._control, "-s", "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


class RabbitMQ:
    """A RabbitMQ server whose consumer timeout is two seconds instead of the default 30 minutes."""

    def __init__(self):
        self._program = program("/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server")
        self._port = free_port()
        self.url = f"amqp://guest:guest@127.0.0.1:{self._port}//"

    def __enter__(self):
        self._folder = folder = Path(tempfile.mkdtemp(prefix="srsweb-rabbitmq-"))
        (folder / "advanced.config").write_text(
            f'[{{rabbit, [{{tcp_listeners, [{{"127.0.0.1", {self._port}}}]}},'
            " {consumer_timeout, 2000}, {channel_tick_interval, 500}]}]."
        )
        variables = {
            "HOME": folder,
            "RABBITMQ_NODENAME": f"test{self._port}@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_ADVANCED_CONFIG_FILE": folder / "advanced.config",
            "RABBITMQ_ENABLED_PLUGINS_FILE": folder / "plugins",
            "RABBITMQ_MNESIA_BASE": folder,
            "RABBITMQ_LOG_BASE": folder,
        }
        self._process = subprocess.Popen(
            [self._program], env=os.environ | variables, stdout=subprocess.DEVNULL, start_new_session=True
        )
        wait_for(lambda: listens(self._port))
        return self

    def __exit__(self, *error):
        kill_with_children(self._process)
        shutil.rmtree(self._folder)


@contextmanager
def pgbouncer(database):
    """Start PgBouncer in front of `database` and yield its URL.

    It pools in transaction mode and resets the session, including its cursors, after each transaction.
    """
    port, target = free_port(), urlsplit(database.url).port
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as config:
        config.write(
            f"[databases]\npostgres = host=127.0.0.1 port={target} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_reset_query_always = 1\n"
        )
        config.flush()
        Path(config.name).chmod(0o644)
        command = [program("pgbouncer", "/usr/sbin/pgbouncer"), "--quiet", config.name]
        with subprocess.Popen(command, user=_unprivileged_user()) as process:
            try:
                wait_for(lambda: listens(port))
                yield f"postgres://postgres@127.0.0.1:{port}/postgres"
            finally:
                process.kill()


def _unprivileged_user():
    """Return the user to run a server as, or None for the current user.

    PostgreSQL and PgBouncer refuse root.
    """
    return "postgres" if os.geteuid() == 0 else None


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    need(subprocess.run(command, capture_output=True).returncode == 0, "needs the right to mount a tmpfs")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)

"""The base class of srsweb's management commands.

It migrates the database, adds the `--json` option, and prints user errors without a traceback.
"""

import json
from argparse import ArgumentParser
from typing import Any, NamedTuple

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError
from filelock import FileLock

from core.backups.schema import applied_migrations, known_migrations
from core.basics.errors import UserError
from core.jobs.running import run_in_this_process
from core.models import Job, User


def migration_lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "migrate.lock")


def prepare_database() -> None:
    try:
        with migration_lock():
            applied, known = applied_migrations(), known_migrations()
            if applied - known:
                raise CommandError("A later release of srsweb has used this database. Upgrade to open it.")
            if known - applied:
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    except OperationalError as error:
        raise CommandError(f"Cannot open the database: {str(error).splitlines()[0]}") from None


class CommandResult(NamedTuple):
    """A command's result. `data` is printed with `--json`, and `lines` are printed otherwise."""

    data: dict[str, Any]
    lines: list[str]


class SiteCommand(BaseCommand):
    requires_system_checks = []
    needs_database = True
    # This holds the last progress line. The initial value suppresses an import's first line, so that a
    # rejected file prints only its error.
    _progress_line = "  0% Reading the file"

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="Print the result as one JSON object.")
        return parser

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="The user's name.")

    def run(self, options: dict[str, Any]) -> CommandResult:
        raise NotImplementedError

    def handle(self, **options: Any) -> None:
        if self.needs_database:
            prepare_database()
        try:
            outcome = self.run(options)
        except UserError as error:
            raise CommandError(str(error)) from None
        self.stdout.write(json.dumps(outcome.data) if options["json"] else "\n".join(outcome.lines))

    def find_user(self, name: str) -> User:
        try:
            return User.objects.get_by_natural_key(name)
        except User.DoesNotExist:
            raise UserError(f"There is no user “{name}”. `srsweb adduser` makes one.") from None

    def show_progress(self, progress: float, stage: str) -> None:
        if (line := f"{int(progress * 10) * 10:3}% {stage}") != self._progress_line:
            self._progress_line = line
            self.stderr.write(line, style_func=str)

    def run_job(self, job: Job) -> dict[str, Any]:
        """Run a job in this process, print its progress to stderr, and return its result."""
        job = run_in_this_process(job, self.show_progress)
        if job.status != Job.Status.DONE:
            raise UserError(job.error or "Cancelled.")
        return dict(job.result or {})

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import call_command

from core.backups.restoring import restore_backup
from core.basics.errors import UserError
from core.management.base import CommandResult, SiteCommand, migration_lock
from core.text.plain import counted


class Command(SiteCommand):
    help = "Fill an empty site from a backup. Stop its server first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, options: dict[str, Any]) -> CommandResult:
        with migration_lock():
            try:
                summary = restore_backup(options["file"], self.show_progress)
            except OSError as error:
                raise UserError(f"Cannot restore {options['file']}: {error.strerror}.") from None
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True, no_backup=True)
        contents = f"{counted(summary['users'], 'user')} and {counted(summary['reviews'], 'past answer')}"
        return CommandResult(summary, [f"Restored {contents}.", *summary["warnings"]])

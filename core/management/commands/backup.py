from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core.backups.writing import is_backup, write_backup
from core.basics.errors import UserError
from core.management.base import CommandResult, SiteCommand
from core.models import User
from core.text.plain import counted


class Command(SiteCommand):
    help = "Write the whole site, with media, to one file. People can go on studying."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, options: dict[str, Any]) -> CommandResult:
        # A mistyped setting points to an empty site, whose backup must not replace a good one.
        if not User.objects.exists():
            raise UserError(
                "This site has no users, so there is nothing to back up. "
                "Check SRSWEB_DATA_DIR and DATABASE_URL."
            )
        if (path := options["file"]).exists() and not path.is_file():
            raise UserError(f"{path} is not a file. Give the backup a name, such as site.zip.")
        try:
            if path.exists() and path.stat().st_size and not is_backup(path):
                raise UserError(f"{path} exists and is not a backup. Choose another name, or remove it.")
            summary = write_backup(path, report=self.show_progress)
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}.") from None
        contents = f"{counted(summary['users'], 'user')} and {counted(summary['reviews'], 'past answer')}"
        return CommandResult(summary, [f"Wrote {path}, with {contents}.", *summary["warnings"]])

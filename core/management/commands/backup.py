from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core.backups.writing import write_backup
from core.errors import UserError
from core.management.base import Outcome, SiteCommand
from core.text import counted


class Command(SiteCommand):
    help = "Write the whole site, with media, to one file. People can go on studying."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, options: dict[str, Any]) -> Outcome:
        if (path := options["file"]).exists() and not path.is_file():
            raise UserError(f"{path} is not a file. Give the backup a name, such as site.zip.")
        try:
            summary = write_backup(path, report=self.show_progress)
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}.") from None
        held = f"{counted(summary['users'], 'user')} and {counted(summary['reviews'], 'log row')}"
        return Outcome(summary, [f"Wrote {path}, with {held}.", *summary["warnings"]])

import shutil
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from collection.exporting.exports import FORMATS, write_export
from core.basics.errors import UserError
from core.collection_rules.decks import find_deck
from core.management.base import CommandResult, SiteCommand

_ENDINGS = ".apkg (collection), .txt (notes), .csv (review log) or .zip (whole account)"


class Command(SiteCommand):
    help = f"Export a user's data as {_ENDINGS}."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--deck", help="Only this deck and those below it.")
        parser.add_argument("--format", choices=FORMATS, help="By default the file's ending decides.")

    def run(self, options: dict[str, Any]) -> CommandResult:
        user, path = self.find_user(options["name"]), options["file"]
        by_ending = (name for name, each in FORMATS.items() if each.ending == path.suffix.lower())
        if (format := options["format"] or next(by_ending, None)) is None:
            raise UserError(f"End the file’s name in {_ENDINGS}.")
        deck = find_deck(user, options["deck"]) if options["deck"] else None
        if options["deck"] and not deck:
            raise UserError(f"There is no deck “{options['deck']}”.")
        try:
            # The export goes to a temporary file first, so a failed export does not overwrite an existing
            # file.
            with TemporaryFile(dir=path.parent) as temporary:
                write_export(user, deck, format, temporary, self.show_progress)
                temporary.seek(0)
                with path.open("wb") as file:
                    shutil.copyfileobj(temporary, file)
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}.") from None
        return CommandResult({"file": str(path), "size": path.stat().st_size}, [f"Wrote {path}."])

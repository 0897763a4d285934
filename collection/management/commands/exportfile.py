from argparse import ArgumentParser, BooleanOptionalAction
from functools import partial
from pathlib import Path
from typing import Any

from collection.exporting.exports import FORMATS, includes_progress, write_export
from collection.exporting.recognising import is_export
from core.basics.errors import UserError
from core.basics.output_files import check_replaceable, private_file
from core.collection_rules.decks import find_deck
from core.management.base import CommandResult, SiteCommand

_ENDINGS = ".apkg (collection), .txt (notes), .csv (review log) or .zip (whole account)"


class Command(SiteCommand):
    help = f"Export a user's data as {_ENDINGS}."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--deck", help="Export only this deck and the decks inside it.")
        parser.add_argument(
            "--format", choices=FORMATS, help="The kind of file. By default the ending of its name decides."
        )
        parser.add_argument(
            "--progress",
            action=BooleanOptionalAction,
            help="Whether a package holds reviews and due dates. By default it does, except with --deck.",
        )

    def run(self, options: dict[str, Any]) -> CommandResult:
        user, path = self.find_user(options["name"]), options["file"]
        by_ending = (name for name, each in FORMATS.items() if each.ending == path.suffix.lower())
        if (format := options["format"] or next(by_ending, None)) is None:
            raise UserError(f"End the file’s name in {_ENDINGS}.")
        deck = find_deck(user, options["deck"]) if options["deck"] else None
        if options["deck"] and not deck:
            raise UserError(f"There is no deck “{options['deck']}”.")
        progress = includes_progress(format, deck, options["progress"])
        try:
            check_replaceable(path, f"an earlier {format} export", partial(is_export, format))
            with private_file(path) as file:
                write_export(user, deck, format, file, self.show_progress, progress=progress)
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}.") from None
        detail = f", {'with' if progress else 'without'} progress" if format == "package" else ""
        data = {"file": str(path), "size": path.stat().st_size, "progress": progress}
        return CommandResult(data, [f"Wrote {path}{detail}."])

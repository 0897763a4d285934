from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.core.files import File

from collection.formats.options import IfMatch
from collection.importing.uploads import create_import_job, receive_file
from core.basics.errors import UserError
from core.management.base import CommandResult, SiteCommand
from core.text.plain import counted

_OPTIONS = (
    "deck",
    "note_type",
    "separator",
    "row_separator",
    "sheet",
    "header",
    "html",
    "if_match",
    "three_button",
)


class Command(SiteCommand):
    help = "Import a file into a user's collection."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--deck", help="Where a table's notes go, or the parent of a package's decks.")
        parser.add_argument(
            "--note-type", help="For a table's notes. By default one is fitted to the columns."
        )
        parser.add_argument("--separator", help="Such as tab, comma, semicolon or ' - '.")
        parser.add_argument("--row-separator", help="Between pairs, if it is not a new line: semicolon, say.")
        parser.add_argument("--sheet", help="Of a workbook. By default the first.")
        parser.add_argument(
            "--header", action=BooleanOptionalAction, help="Whether the first row names the columns."
        )
        parser.add_argument("--html", action=BooleanOptionalAction, help="Whether cells hold HTML.")
        parser.add_argument(
            "--if-match", choices=[each.value for each in IfMatch], help="For rows that you have."
        )
        parser.add_argument(
            "--three-button",
            action=BooleanOptionalAction,
            help="Whether a revlog dump comes from the old scheduler. By default its ratings decide.",
        )

    def run(self, options: dict[str, Any]) -> CommandResult:
        user, path = self.find_user(options["name"]), options["file"]
        try:
            with path.open("rb") as file:
                entry = receive_file(user, File(file))
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None
        given = {name: options[name] for name in _OPTIONS if options[name] is not None}
        result = self.run_job(create_import_job(entry, then_optimize=False, **given))
        nouns = {"notes": "note", "cards": "card", "reviews": "log row", "media": "media file"}
        added = ", ".join(counted(result[key], noun) for key, noun in nouns.items())
        return CommandResult(
            result,
            [f"Added {added}; updated {counted(result['updated_notes'], 'note')}.", *result["warnings"]],
        )

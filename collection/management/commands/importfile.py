from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File

from collection.importing.jobs import create_import_job, receive_file
from core.errors import UserError
from core.management.base import Outcome, SiteCommand
from core.text import counted


class Command(SiteCommand):
    help = "Import a file into a user's collection."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--deck", default="", help="The deck under which a package's decks go.")

    def run(self, options: dict[str, Any]) -> Outcome:
        user, path = self.find_user(options["name"]), options["file"]
        try:
            with path.open("rb") as file:
                entry = receive_file(user, File(file))
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None
        result = self.run_job(create_import_job(entry, then_optimize=False, deck=options["deck"]))
        nouns = {"notes": "note", "cards": "card", "reviews": "log row", "media": "media file"}
        added = ", ".join(counted(result[key], noun) for key, noun in nouns.items())
        return Outcome(
            result,
            [f"Added {added}; updated {counted(result['updated_notes'], 'note')}.", *result["warnings"]],
        )

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.core.files import File

from collection.formats.detection import Format
from collection.formats.markdown.packing import pack_folder, pack_with_neighbours
from collection.formats.markdown.vault import is_markdown_name
from collection.formats.opening import format_of
from collection.formats.options import IfConflict, IfMatch, ImportOptions, MatchScope
from collection.importing.discarding import discard_upload
from collection.importing.uploads import create_import_job, create_preview_job, receive_file
from core.basics.errors import UserError
from core.management.base import CommandResult, SiteCommand
from core.models import Import, User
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
    "match_scope",
    "if_conflict",
    "three_button",
    "with_deleted",
)


class Command(SiteCommand):
    help = "Import a file into a user's collection."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path, help="A file, or a folder of Markdown files.")
        parser.add_argument(
            "--deck", help="The deck for a table's notes. The decks of any other file go inside it."
        )
        parser.add_argument(
            "--note-type",
            help="The note type for a table's notes. By default one is chosen to match the columns.",
        )
        parser.add_argument(
            "--separator",
            help="The sign between columns, such as tab, comma or ' - '. The file is then read as a table.",
        )
        parser.add_argument(
            "--row-separator", help="The sign between rows, such as semicolon. By default a new line."
        )
        parser.add_argument(
            "--sheet", help="The sheet of an Excel file to read. By default every visible sheet."
        )
        parser.add_argument(
            "--header", action=BooleanOptionalAction, help="Whether the first row names the columns."
        )
        parser.add_argument("--html", action=BooleanOptionalAction, help="Whether cells hold HTML.")
        parser.add_argument(
            "--if-match",
            choices=[each.value for each in IfMatch],
            help="What to do with a row if you already have its note.",
        )
        parser.add_argument(
            "--match-scope",
            choices=[each.value for each in MatchScope],
            help=(
                "Where to look for notes that you already have. "
                "By default in the row's deck and the decks inside it."
            ),
        )
        parser.add_argument(
            "--if-conflict",
            choices=[each.value for each in IfConflict],
            help="What to do if you and the file changed the same field. By default your text is kept.",
        )
        parser.add_argument(
            "--with-deleted", action="store_true", help="Import highlights again that were deleted here."
        )
        parser.add_argument(
            "--preview", action="store_true", help="Say what would happen, and import nothing."
        )
        parser.add_argument(
            "--three-button",
            action=BooleanOptionalAction,
            help=(
                "Whether Anki showed three buttons for new cards, in a copy of its revlog table. "
                "By default this is worked out from the answers."
            ),
        )

    def run(self, options: dict[str, Any]) -> CommandResult:
        user, path = self.find_user(options["name"]), options["file"]
        given = {name: options[name] for name in _OPTIONS if options[name] is not None}
        try:
            entry = _receive(user, path, ImportOptions(**given))
        except OSError as error:
            raise UserError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
        if options["preview"]:
            try:
                preview = self.run_job(create_preview_job(entry, **given))
            finally:
                discard_upload(entry)
            return CommandResult(preview, list(_preview_lines(preview)))
        result = self.run_job(create_import_job(entry, then_optimize=False, **given))
        nouns = {"notes": "note", "cards": "card", "reviews": "past answer", "media": "media file"}
        added = ", ".join(counted(result[key], noun) for key, noun in nouns.items())
        return CommandResult(
            result,
            [f"Added {added}; updated {counted(result['updated_notes'], 'note')}.", *result["warnings"]],
        )


def _receive(user: User, path: Path, options: ImportOptions) -> Import:
    """Store the file for importing. A folder, or a Markdown file that uses pictures, is zipped first."""
    with TemporaryFile() as packed:
        if path.is_dir():
            pack_folder(path, packed)
        elif not (
            is_markdown_name(path.name)
            and format_of(path, path.name, options) == Format.MARKDOWN
            and pack_with_neighbours(path, packed)
        ):
            with path.open("rb") as file:
                return receive_file(user, File(file))
        packed.flush()
        return receive_file(user, File(packed, path.resolve().name))


def _preview_lines(preview: dict[str, Any]) -> Iterator[str]:
    for outcome, group in preview["notes"].items():
        decks = [f"{deck['name']} ({deck['count']:,})" for deck in group["decks"]]
        decks += [counted(group["other_decks"], "other deck")] if group["other_decks"] else []
        where = f", in {', '.join(decks)}" if decks else ""
        yield f"{outcome.capitalize()}: {counted(group['count'], 'note')}{where}."
        for example in group["examples"]:
            yield f"  {example['first_field']}"
            for each in example["differences"]:
                yield "    {field}: you have “{yours}”, and the file has “{in_file}”.".format(**each)
    yield from preview["warnings"]
    yield "Nothing was imported."

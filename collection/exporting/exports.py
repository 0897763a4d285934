"""Writes exports, and defines the job that saves an export to storage for download."""

import io
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.text import slugify

from collection.exporting.account import write_account
from collection.exporting.collection_reader import CollectionReader
from collection.exporting.stored_exports import storage_path
from collection.formats.anki.writer import write_package
from collection.formats.tables.writing import write_anki_text, write_notes_csv, write_review_log
from core.basics.days import now_ms
from core.basics.errors import InvalidInput, UserError
from core.jobs.queueing import start_job
from core.jobs.running import JobRun
from core.models import Deck, Job, User


class Format(NamedTuple):
    ending: str
    label: str


FORMATS = {
    "package": Format(".apkg", "Anki package"),
    "text": Format(".txt", "Notes as text, for Anki"),
    "log": Format(".csv", "Past answers, for analysis tools"),
    "spreadsheet": Format(".csv", "Notes as a table, for a spreadsheet"),
    "account": Format(".zip", "Everything this site stores about you"),
}


def includes_progress(format: str, deck: Deck | None, asked: bool | None) -> bool:
    """Return whether the export holds the learner's progress. Refuse choices that contradict each other.

    A package of one deck is usually given away, so it has no progress unless that is asked for.
    """
    if deck and format == "account":
        raise InvalidInput(
            "deck", "This file always holds your whole account. Choose “Everything” instead of a deck."
        )
    if format == "package":
        return deck is None if asked is None else asked
    included = format in ("log", "account")
    if asked not in (None, included):
        how_often = "always" if included else "never"
        raise InvalidInput(
            "progress",
            f"This format {how_often} holds progress. You can choose that only for an Anki package.",
        )
    return included


def write_export(
    user: User,
    deck: Deck | None,
    format: str,
    target: IO[bytes],
    report: Callable[[float, str], None],
    *,
    progress: bool,
) -> None:
    if format == "account":
        return write_account(
            user, target, lambda part, file: write_export(user, None, part, file, report, progress=True)
        )
    reader = CollectionReader(user, deck, now_ms(), lambda done: report(0.8 * done, "Writing notes"))
    if format == "package":
        source = reader.source(with_history=True) if progress else reader.source_without_progress()
        return write_package(
            source,
            target,
            calendar=user.calendar,
            now_ms=now_ms(),
            on_media=lambda: report(0.9, "Packing pictures and sounds"),
        )
    text = io.TextIOWrapper(target, "utf-8", newline="")
    if format == "log":
        write_review_log(reader.log_rows(), text)
    else:
        (write_anki_text if format == "text" else write_notes_csv)(reader.source(with_history=False), text)
    text.detach()  # Detaching flushes the text and leaves `target` open.
    return None


def start_export(user: User, format: str, deck_id: int | None, progress: bool | None = None) -> Job:
    deck = None if deck_id is None else Deck.objects.owned_by(user).live().get(pk=deck_id)
    progress = includes_progress(format, deck, progress)
    return start_job(user, "export", format=format, deck=deck_id, progress=progress)


def export_job(run: JobRun) -> dict[str, Any]:
    format, deck_id = run.arguments["format"], run.arguments["deck"]
    progress = run.arguments.get("progress", True)  # Jobs of release 0.1.0 lack this argument.
    deck = Deck.objects.owned_by(run.user).live().filter(pk=deck_id).first()
    if deck_id and not deck:
        raise UserError("The deck was deleted before it could be exported.")
    with TemporaryFile() as file:
        write_export(run.user, deck, format, file, run.report, progress=progress)
        default_storage.delete(storage_path(run.job))
        default_storage.save(storage_path(run.job), File(file))
    whole = "account" if format == "account" else "collection"
    stem = slugify(deck.path[-1] if deck else whole, allow_unicode=True) or "deck"
    name = stem + ("-reviews" if format == "log" else "") + FORMATS[format].ending
    return {"file_name": name, "size": default_storage.size(storage_path(run.job))}

"""Reads the cards of all Markdown files of a vault, and renders them."""

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from collection.formats import limits
from collection.formats.markdown.hashcards import is_hashcards, read_hashcards
from collection.formats.markdown.masking import Document
from collection.formats.markdown.obsidian import has_plugin_marks, read_obsidian
from collection.formats.markdown.records import MarkdownNote, Problem, Shape
from collection.formats.markdown.rendering import Renderer
from collection.formats.markdown.vault import Vault, is_markdown_name
from collection.formats.records import BadFile
from collection.formats.warnings import Warnings
from core.rendering.cloze import MAX_NUMBER, number_problem, numbers_in

_NO_CARDS = (
    "No cards were found in this Markdown. Write a card as “question::answer”, "
    "or as a line that begins with “Q:” and one that begins with “A:”."
)
_MAX_DECK_LENGTH = 400


class RenderedNote(NamedTuple):
    path: str
    written: MarkdownNote
    deck: str
    front: str  # These two are HTML.
    back: str


def read_markdown(
    vault: Vault, warnings: Warnings, on_step: Callable[[], None] = lambda: None
) -> list[RenderedNote]:
    paths = [path for path in vault.files if is_markdown_name(path)]
    limits.check_count("Markdown files", len(paths), limits.MARKDOWN_FILES)
    limits.check_size("The Markdown", sum(vault.files[path].size for path in paths), limits.MARKDOWN_BYTES)
    written: dict[tuple[Shape, str, str, str], tuple[str, MarkdownNote, bool]] = {}
    for path in paths:
        on_step()
        for note, is_obsidian in _notes_in(vault, path, warnings):
            # The same link can mean different pictures in different folders.
            folder = str(PurePosixPath(path).parent) if "![" in note.front + note.back else ""
            if (
                written.setdefault((note.shape, note.front, note.back, folder), (path, note, is_obsidian))[1]
                is not note
            ):
                warnings.count_place("Cards that are written twice, added once", path, note.line)
            limits.check_count("cards", len(written), limits.MARKDOWN_NOTES)

    renderer, notes, length = Renderer(vault, warnings), [], 0
    for path, note, is_obsidian in written.values():
        on_step()
        front, back = (
            renderer.render(side, path, shows_line_breaks=is_obsidian) for side in (note.front, note.back)
        )
        limits.check_size(
            "The text of the cards", length := length + len(front) + len(back), 2 * limits.MARKDOWN_BYTES
        )
        if note.shape == Shape.CLOZE and (number_problem([front]) or not numbers_in(front)):
            cause = f"Cloze cards left out because they have no gap that works, or more than {MAX_NUMBER}"
            warnings.count_place(cause, path, note.line)
        else:
            deck = note.deck.strip(": ") or "::".join(PurePosixPath(path).with_suffix("").parts)
            notes.append(RenderedNote(path, note, deck[:_MAX_DECK_LENGTH], front, back))
    if not notes:
        raise BadFile(" ".join([_NO_CARDS, *warnings.lines()]))
    return notes


def _notes_in(vault: Vault, path: str, warnings: Warnings) -> Iterator[tuple[MarkdownNote, bool]]:
    """Yield each note, and whether it is in Obsidian's syntax."""
    if vault.files[path].size > limits.MARKDOWN_FILE_BYTES:
        warnings.count_place(
            f"Files left out because they are over {limits.MARKDOWN_FILE_BYTES // limits.MB} MB", path
        )
        return
    try:
        document = Document(vault.text_of(path))
    except UnicodeDecodeError:
        warnings.count_place("Files left out because they are not saved with the encoding UTF-8", path)
        return
    is_obsidian = has_plugin_marks(document) or not is_hashcards(document)
    for each in read_obsidian(document) if is_obsidian else read_hashcards(document):
        if isinstance(each, Problem):
            warnings.count_place(each.cause, path, each.line)
        elif len(each.front) + len(each.back) > limits.CARD_TEXT_LENGTH:
            cause = f"Cards left out because they have more than {limits.CARD_TEXT_LENGTH:,} characters"
            warnings.count_place(cause, path, each.line)
        else:
            yield each, is_obsidian

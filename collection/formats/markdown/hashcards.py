"""Reads the syntax of hashcards: `Q:` and `A:` for a question, and `C:` for a text with [deletions]."""

import re
import tomllib
from collections.abc import Iterator
from itertools import pairwise

from collection.formats.markdown.masking import Document
from collection.formats.markdown.records import MarkdownNote, Problem, Shape, marked_deletion

_MARKER = re.compile(r"^(?:[QAC]:|---[ \t]*$)", re.M)
_BRACKET = re.compile(r"\\[\[\]]|!\[[^\[\]\n]*\]\([^()\n]*\)|[\[\]]")


def is_hashcards(document: Document) -> bool:
    masked = document.masked
    has_question = re.search(r"^Q:", masked, re.M) and re.search(r"^A:", masked, re.M)
    # A Windows path also begins with "C:".
    return bool(has_question or (re.search(r"^C:(?![\\/])", masked, re.M) and "[" in document.text))


def read_hashcards(document: Document) -> Iterator[MarkdownNote | Problem]:
    try:
        deck = str(tomllib.loads(document.front_matter).get("name", ""))
    except (ValueError, RecursionError):
        deck = ""
        yield Problem(1, 'Front matter that was ignored, because it is not TOML such as name = "Rivers"')
    pieces = list(_pieces(document))
    for index, (marker, line, text) in enumerate(pieces):
        if marker == "Q:":
            following, _, answer = next(iter(pieces[index + 1 : index + 2]), ("", 0, ""))
            if following == "A:" and text and answer:
                yield MarkdownNote(line, Shape.ONE_WAY, text, answer, deck)
            else:
                yield Problem(line, "Cards left out because their question or answer is missing")
        elif marker == "C:":
            if marked := _with_deletions(text):
                yield MarkdownNote(line, Shape.CLOZE, marked, deck=deck)
            else:
                yield Problem(line, "Cloze cards left out because no text is in a pair of [brackets]")
        elif marker == "A:" and pieces[index - 1][0] != "Q:":
            yield Problem(line, "Answers left out because they follow no question")
        elif marker != "A:" and text:
            yield Problem(line, "Text outside any card, left out")


def _pieces(document: Document) -> Iterator[tuple[str, int, str]]:
    """Yield each marker with its line and the text that follows it. The first piece has no marker."""
    end_of_file = len(document.text)
    spans = [(document.start, document.start), *(found.span() for found in _MARKER.finditer(document.masked))]
    for (start, end), (next_start, _) in pairwise([*spans, (end_of_file, end_of_file)]):
        marker, text = document.text[start:end], document.text[end:next_start]
        position = start if marker.endswith(":") else next_start - len(text.lstrip())
        yield marker, document.line_at(position), text.strip()


def _with_deletions(text: str) -> str | None:
    """Return the text with its deletions marked, even those in code and maths, or None if it has none."""
    # The last item is the text of the innermost bracket that is still open.
    open_texts, end, count = [""], 0, 0
    for found in _BRACKET.finditer(text):
        open_texts[-1] += text[end : found.start()]
        end = found.end()
        if found[0] == "[":
            open_texts.append("")
        elif found[0] == "]" and len(open_texts) > 1:
            inside = open_texts.pop()
            is_deletion = len(open_texts) == 1 and bool(inside.strip())
            count += is_deletion
            open_texts[-1] += marked_deletion(str(count), inside) if is_deletion else f"[{inside}]"
        else:
            open_texts[-1] += found[0].removeprefix("\\")
    return "[".join(open_texts) + text[end:] if count else None

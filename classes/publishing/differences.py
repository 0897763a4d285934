"""Shows two versions of a text side by side, with the words that differ marked."""

import re
from typing import NamedTuple

from core.collection_rules.notes import searchable

_CONTEXT_LENGTH, _MARKED_LENGTH = 150, 2000
_WORD_OR_OTHER = re.compile(r"\w+|\W")


class MarkedText(NamedTuple):
    start: str
    marked: str
    end: str


class Difference(NamedTuple):
    label: str
    before: MarkedText
    after: MarkedText


def difference(label: str, before: str, after: str) -> Difference:
    """Mark everything from the first to the last word that differs. Long texts are shortened."""
    old, new = _WORD_OR_OTHER.findall(before), _WORD_OR_OTHER.findall(after)
    start = _equal_words(old, new)
    end = _equal_words(old[start:][::-1], new[start:][::-1])
    return Difference(label, _marked(old, start, end), _marked(new, start, end))


def field_difference(label: str, before: str, after: str) -> Difference:
    """Compare two fields as plain text, or as HTML if they differ only in their formatting."""
    plain = searchable(before), searchable(after)
    return difference(label, *((before, after) if plain[0] == plain[1] else plain))


def _equal_words(first: list[str], second: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _marked(words: list[str], equal_at_start: int, equal_at_end: int) -> MarkedText:
    last = len(words) - equal_at_end
    start, marked, end = map("".join, (words[:equal_at_start], words[equal_at_start:last], words[last:]))
    return MarkedText(
        "…" * (len(start) > _CONTEXT_LENGTH) + start[-_CONTEXT_LENGTH:],
        marked[:_MARKED_LENGTH] + "…" * (len(marked) > _MARKED_LENGTH),
        end[:_CONTEXT_LENGTH] + "…" * (len(end) > _CONTEXT_LENGTH),
    )

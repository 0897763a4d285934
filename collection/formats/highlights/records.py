import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from core.text.plain import fold

FIELDS = ("Highlight", "Note", "Book", "Author", "Location")


@dataclass(frozen=True)
class Book:
    title: str
    author: str

    @property
    def key(self) -> str:
        """This is the same for "Voss, Maren" and "Maren Voss"."""
        return fold(f"{collapsed(self.title)}\n{' '.join(sorted(re.findall(r'[^ ,;]+', fold(self.author))))}")


@dataclass
class Highlight:
    """All texts are plain text."""

    book: Book
    text: str
    location: str = ""
    notes: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    earlier_texts: list[str] = field(default_factory=list)  # The reader had highlighted these here before.


def collapsed(text: str) -> str:
    return " ".join(text.split())


def keys_of(highlights: Iterable[Highlight]) -> list[list[str]]:
    """Return, for each highlight, the key of its text and then the keys of its earlier texts.

    A key stays the same when the file grows. A text that recurs in its book gets a number.
    """
    seen, keys = Counter[str](), []
    for each in highlights:
        texts, book = dict.fromkeys(map(collapsed, [each.text, *reversed(each.earlier_texts)])), each.book.key
        digests = [hashlib.sha256(f"{book}\n{text}".encode()).hexdigest()[:24] for text in texts]
        keys.append([f"{digest}-{seen[digest]}" for digest in digests])
        seen.update(digests)
    return keys

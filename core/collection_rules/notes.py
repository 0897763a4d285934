"""The rules that apply to every note, whether it is written in the editor or by an import."""

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from operator import itemgetter

from django.db.models import Max

from core.models import Card, Note, User
from core.rendering import occlusion
from core.rendering.cards import CardDetails, RenderedCard, render_card
from core.rendering.references import media_names
from core.text.plain import fold, plain_line

TAG_FIELDS = ("tags", "folded_tags")
CONTENT_FIELDS = ("fields", "folded_text", "sort_text", "first_field_hash", *TAG_FIELDS)
DERIVED_FIELDS = frozenset(CONTENT_FIELDS) - {"fields", "tags"}
_SORT_TEXT_LENGTH = 200
_MASK = f"::{occlusion.PREFIX}"


def new_guid() -> str:
    return secrets.token_hex(8)


def clean_tags(tags: Iterable[str]) -> list[str]:
    """Return the tags in their given order, without duplicates. Case is ignored when comparing tags."""
    unique: dict[str, str] = {}
    for tag in " ".join(tags).split():
        unique.setdefault(fold(tag), tag)
    return list(unique.values())


def searchable(field: str) -> str:
    """Return a field's plain text followed by its media file names.

    The file names distinguish notes that contain only pictures.
    """
    names = sorted(media_names(field)) if "<" in field else []
    text = plain_line(field)
    return " ".join(filter(None, [text, *(name for name in names if name not in text)]))


def first_field_hash(text: str) -> int:
    """Hash the `searchable` text of a first field. Notes with the same note type and hash are duplicates."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=7).digest())


def set_content(note: Note, fields: Sequence[str], tags: Iterable[str]) -> None:
    """Set the note's `CONTENT_FIELDS`, without saving."""
    texts = [searchable(field) for field in fields]
    note.fields = list(fields)
    # A separator at each end lets a search match a whole field or a whole tag.
    note.folded_text = fold("\x1f".join(["", *texts, ""]))
    note.sort_text = sort_text(fields, texts, note.note_type.sort_field)
    note.first_field_hash = first_field_hash(texts[0])
    set_tags(note, tags)


def sort_text(fields: Sequence[str], texts: Sequence[str], sort_field: int) -> str:
    """Return the text by which lists show and sort a note. `texts` are its `searchable` fields."""
    text = texts[min(sort_field, len(texts) - 1)]
    if _MASK in text:  # Masks are only numbers, so the note's header or else its picture's name is used.
        others = [
            (not plain_line(field), each)
            for field, each in zip(fields, texts, strict=True)
            if each and _MASK not in each
        ]
        text = min(others, key=itemgetter(0), default=(False, "A picture with masks"))[1]
    return text[:_SORT_TEXT_LENGTH]


def set_tags(note: Note, tags: Iterable[str]) -> None:
    note.tags = " ".join(clean_tags(tags))
    note.folded_tags = folded_tags(note.tags)


def folded_tags(tags: str) -> str:
    return fold(f" {tags} ") if tags else ""


def next_new_position(user: User) -> int:
    placed = Card.objects.owned_by(user).filter(new_position__isnull=False)  # An index holds these.
    return int(placed.aggregate(last=Max("new_position"))["last"] or 0) + 1


def render(card: Card) -> RenderedCard:
    note = card.live_note
    details = CardDetails(card.ord, note.tags, card.live_deck.name, card.flag, card.source_id)
    return render_card(note.note_type.layout, note.fields, details)

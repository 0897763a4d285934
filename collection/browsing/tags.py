"""Lists a learner's tags. Tags nest with `::`, and a parent tag is listed even if no note has it."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, Q

from core.models import Card, Note, User
from core.text.plain import fold


class Tag(NamedTuple):
    name: str
    notes: int  # This counts the notes that have the tag or one of its descendants.
    has_children: bool


class Lineages(dict[str, list[str]]):
    """Maps a nested name to the case-folded names of its ancestors and of itself."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # The first spelling that was seen of each case-folded name.

    def __missing__(self, name: str) -> list[str]:
        parts = name.split("::")
        above = ["::".join(parts[: depth + 1]) for depth in range(len(parts))]
        self[name] = [fold(each) for each in above]
        for folded, each in zip(self[name], above, strict=True):
            self.names.setdefault(folded, each)
        return self[name]


def tags_of(user: User, *, containing: str = "", parent: str | None = None) -> list[Tag]:
    """Return the user's tags in name order.

    If `parent` is given, return only its direct children. A `parent` of "" selects the top-level tags.
    """
    prefix, containing = f"{fold(parent)}::" if parent else "", fold(containing)
    notes = Note.objects.owned_by(user).live().exclude(tags="")
    notes = notes.filter(folded_tags__contains=prefix or containing)
    lineages, counts = Lineages(), Counter[str]()
    for tags, count in notes.values_list("tags").annotate(Count("pk")).order_by("tags"):
        found = {folded for tag in tags.split() for folded in lineages[tag]}
        counts.update(dict.fromkeys(found, count))
    parents = {folded for lineage in lineages.values() for folded in lineage[:-1]}
    return [
        Tag(lineages.names[folded], counts[folded], folded in parents)
        for folded in sorted(lineages.names)
        if folded and containing in folded and folded.startswith(prefix)
        if parent is None or "::" not in folded.removeprefix(prefix)
    ]


def cards_with_tag(user: User, tag: str) -> list[int]:
    """Return the ids, in order, of the cards whose notes have exactly this tag or one nested below it."""
    has_tag = Q(folded_tags__contains=f" {fold(tag)} ") | Q(folded_tags__contains=f" {fold(tag)}::")
    cards = Card.objects.live().filter(note__in=Note.objects.owned_by(user).filter(has_tag))
    return list(cards.order_by("pk").values_list("pk", flat=True))

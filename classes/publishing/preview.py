"""Puts the unpublished changes of a deck into words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from classes.models import SharedDeck
from classes.publishing.changes import Changes, NoteState, TypeChange
from core.collection_rules.merging_types import original_names
from core.collection_rules.notes import searchable
from core.text.plain import counted

_LONGEST_TEXT = 600


class Difference(NamedTuple):
    label: str
    before: str
    after: str


class ChangedNote(NamedTuple):
    guid: str
    text: str
    differences: list[Difference]


@dataclass
class Preview:
    added: list[ChangedNote] = field(default_factory=list)
    edited: list[ChangedNote] = field(default_factory=list)
    moved: list[ChangedNote] = field(default_factory=list)
    removed: list[ChangedNote] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # These sentences are about decks, note types and files.

    @property
    def summary(self) -> str:
        """A phrase such as "2 notes edited, 1 note removed"."""
        kinds = {"added": self.added, "edited": self.edited, "moved": self.moved, "removed": self.removed}
        parts = [f"{counted(len(notes), 'note')} {kind}" for kind, notes in kinds.items() if notes]
        if self.others or not parts:
            parts.append(counted(max(1, len(self.others)), "other change" if parts else "change"))
        return ", ".join(parts)


def preview_of(changes: Changes) -> Preview:
    old_decks, new_decks = changes.share.decks, {deck.origin: deck for deck in changes.decks}
    old_names, new_names = deck_names(old_decks), deck_names(new_decks)
    preview = Preview(others=list(_deck_sentences(old_decks, new_decks)))
    preview.others += [sentence for each in changes.types for sentence in _type_sentences(each)]
    if changes.files:
        preview.others.append(f"Pictures, sounds and other files that are added: {len(changes.files):,}.")
    for before, after in changes.notes:
        if before and after:
            design = changes.designs[after.note.type_origin]
            edits = list(
                _edits(
                    before, after, dict(zip(original_names(design.fields), design.field_names, strict=True))
                )
            )
            moves = sorted(
                {
                    Difference("Deck", old_names[old.deck_origin], new_names[new.deck_origin])
                    for key, new in after.cards.items()
                    if (old := before.cards.get(key)) and old.deck_origin != new.deck_origin
                }
            )
            if edits or moves:
                (preview.edited if edits else preview.moved).append(_changed(after, edits + moves))
        elif state := before or after:
            (preview.added if after else preview.removed).append(_changed(state, []))
    return preview


def deck_names(decks: Mapping[int, SharedDeck]) -> dict[int, str]:
    """Return each deck's name for a page. The names of subdecks leave out the top deck."""
    names: dict[int, str] = {}
    for deck in decks.values():
        is_nested = deck.parent is not None and decks[deck.parent].parent is not None
        names[deck.origin] = (
            f"{names[deck.parent or 0]} › {deck.name}" if is_nested else deck.name.replace("::", " › ")
        )
    return names


def comparable_texts(first: str, second: str) -> tuple[str, str]:
    """Return two fields as plain text, or as HTML if they differ only in their formatting."""
    plain = searchable(first), searchable(second)
    return (first, second) if plain[0] == plain[1] else plain


def _changed(state: NoteState, differences: list[Difference]) -> ChangedNote:
    return ChangedNote(state.note.guid, state.note.sort_text, differences)


def _edits(before: NoteState, after: NoteState, field_names: Mapping[str, str]) -> Iterator[Difference]:
    for key, name in field_names.items():
        if (old := before.texts.get(key, "")) != (new := after.texts.get(key, "")):
            yield Difference(name, *_around_first_difference(*comparable_texts(old, new)))
    if before.note.tags != after.note.tags:
        yield Difference("Tags", before.note.tags, after.note.tags)
    if len(before.cards) != len(after.cards):
        yield Difference("Cards", str(len(before.cards)), str(len(after.cards)))


def _around_first_difference(old: str, new: str) -> tuple[str, str]:
    if max(len(old), len(new)) <= _LONGEST_TEXT:
        return old, new
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    start = max(0, next(differing, min(len(old), len(new))) - _LONGEST_TEXT // 4)
    end = start + _LONGEST_TEXT
    old, new = ("…" * bool(start) + text[start:end] + "…" * (len(text) > end) for text in (old, new))
    return old, new


def _deck_sentences(old: Mapping[int, SharedDeck], new: Mapping[int, SharedDeck]) -> Iterator[str]:
    old_names, new_names = deck_names(old), deck_names(new)
    for origin, deck in new.items():
        if origin not in old:
            yield f"The subdeck “{new_names[origin]}” is added."
        elif (old[origin].parent, old[origin].name) != (deck.parent, deck.name):
            yield f"The deck “{old_names[origin]}” becomes “{new_names[origin]}”."
        elif old[origin] != deck:
            yield f"The deck “{new_names[origin]}” gets another description or kind."
    yield from (f"The subdeck “{old_names[origin]}” is removed." for origin in old if origin not in new)


def _type_sentences(change: TypeChange) -> Iterator[str]:
    if change.before is None:
        return
    old, new, subject = change.before.design, change.after.design, f"The note type “{change.after}”"
    sentences = []
    for column, noun, loss in (("fields", "field", "its text"), ("templates", "template", "its cards")):
        before, after = _names_by_key(old[column]), _names_by_key(new[column])
        sentences += [f"{subject} gets the {noun} “{after[key]}”." for key in after if key not in before]
        sentences += [
            f"{subject} loses the {noun} “{name}”, with {loss}."
            if key not in after
            else f"{subject} calls the {noun} “{name}” “{after[key]}” from now on."
            for key, name in before.items()
            if after.get(key) != name
        ]
    yield from sentences or [f"{subject} gets another name or look."]


def _names_by_key(entries: list[dict[str, Any]]) -> dict[str, str]:
    return dict(zip(original_names(entries), (entry["name"] for entry in entries), strict=True))

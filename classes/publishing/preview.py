"""Puts the unpublished changes of a deck into words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from classes.models import SharedDeck
from classes.publishing.changes import Changes, NoteState
from classes.publishing.differences import Difference, difference, field_difference
from core.collection_rules.merging_types import original_names
from core.rendering.renaming import rename_fields_in
from core.text.plain import counted

Design = dict[str, Any]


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
    designs: list[Difference] = field(default_factory=list)  # These are the changed templates and styling.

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
    for old_type, new_type in changes.types:
        if old_type:
            designs = list(_design_differences(old_type.design, new_type.design))
            preview.others += _type_sentences(old_type.design, new_type.design, has_other_look=bool(designs))
            preview.designs += designs
    if changes.files:
        preview.others.append(f"Pictures, sounds and other files that are added: {len(changes.files):,}.")
    field_names = {pk: _names_by_key(design.fields) for pk, design in changes.designs.items()}
    for before, after in changes.notes:
        if before and after:
            edits = list(_edits(before, after, field_names[after.note.type_origin]))
            places = (
                (before.cards[key], after.cards[key]) for key in before.cards.keys() & after.cards.keys()
            )
            origins = sorted({(old.deck_origin, new.deck_origin) for old, new in places})
            moves = [difference("Deck", old_names[old], new_names[new]) for old, new in origins if old != new]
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


def _changed(state: NoteState, differences: list[Difference]) -> ChangedNote:
    return ChangedNote(state.note.guid, state.note.sort_text, differences)


def _edits(before: NoteState, after: NoteState, field_names: Mapping[str, str]) -> Iterator[Difference]:
    for key, name in field_names.items():
        if (old := before.texts.get(key, "")) != (new := after.texts.get(key, "")):
            yield field_difference(name, old, new)
    if before.note.tags != after.note.tags:
        yield difference("Tags", before.note.tags, after.note.tags)
    if len(before.cards) != len(after.cards):
        yield difference("Cards", str(len(before.cards)), str(len(after.cards)))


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


def _type_sentences(old: Design, new: Design, *, has_other_look: bool) -> list[str]:
    subject = f"The note type “{new['name']}”"
    sentences = [f"{subject} gets other templates or styling."] if has_other_look else []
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
    return sentences or [f"{subject} gets another name, order or setting."]


def _design_differences(old: Design, new: Design) -> Iterator[Difference]:
    """A field that is only renamed does not count as a change of the templates that show it."""
    new_names = _names_by_key(new["fields"])
    renamed = {name: new_names.get(key, name) for key, name in _names_by_key(old["fields"]).items()}
    earlier = dict(zip(original_names(old["templates"]), old["templates"], strict=True))
    for key, template in zip(original_names(new["templates"]), new["templates"], strict=True):
        for side, label in (("question", "front"), ("answer", "back")):
            if key in earlier and (text := rename_fields_in(earlier[key][side], renamed)) != template[side]:
                yield difference(f"{new['name']}, {label} of {template['name']}", text, template[side])
    if old["css"] != new["css"]:
        yield difference(f"{new['name']}, styling", old["css"], new["css"])


def _names_by_key(entries: list[dict[str, Any]]) -> dict[str, str]:
    return dict(zip(original_names(entries), (entry["name"] for entry in entries), strict=True))

"""The three-way merge of a learner's note with a new version of that note from elsewhere.

The base of the merge is the version that was last received. A difference between the base and the learner's
note is the learner's change, and is kept. Nothing here reads or writes the database.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from core.text.plain import fold

_Value = TypeVar("_Value")
# Studying adds these tags, and Anki leaves them out of shared decks. A merge therefore never removes them.
STUDY_TAGS = {"marked", "leech"}


def merge_value(base: _Value, own: _Value, incoming: _Value, *, replace: bool = False) -> tuple[_Value, bool]:
    """Return the merged value, and whether it is a conflict, which means that both sides changed it.

    A conflict keeps the learner's value unless `replace` is true.
    """
    if incoming in (base, own):
        return own, False
    if own == base:
        return incoming, False
    return incoming if replace else own, True


def field_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest() if text else ""


@dataclass(frozen=True)
class NoteBase:
    """What a merge needs to know of the version that was last received. A missing field was empty."""

    digests: Mapping[str, str] = field(default_factory=dict)
    tags: Sequence[str] = ()
    # The learner had these of the `tags` before they were received, so a merge does not remove them.
    own_tags: Sequence[str] = ()


class NoteContent(NamedTuple):
    fields: Mapping[str, str]
    tags: Sequence[str]


class MergedNote(NamedTuple):
    content: NoteContent
    base: NoteBase  # This is the base for the next merge.
    conflicts: list[str]  # Both sides changed these fields.


def base_of(content: NoteContent) -> NoteBase:
    digests = {name: field_digest(text) for name, text in content.fields.items() if text}
    return NoteBase(digests, list(content.tags))


def merge_note(
    base: NoteBase, own: NoteContent, incoming: NoteContent, *, replace: bool, removes_tags: bool
) -> MergedNote:
    """Merge the incoming note into the learner's. A field that the incoming note lacks stays as it is.

    The base of a field advances only when the incoming text is taken. A conflict in which the learner's text
    was kept is therefore found again by the next merge, and the learner can still choose the other text.
    """
    fields, digests, conflicts = dict(own.fields), dict(base.digests), []
    for name, text in incoming.fields.items():
        own_digest, incoming_digest = field_digest(fields[name]), field_digest(text)
        digest, is_conflict = merge_value(digests.get(name, ""), own_digest, incoming_digest, replace=replace)
        if is_conflict:
            conflicts.append(name)
        if digest != own_digest or (text and digest == incoming_digest and name not in digests):
            fields[name], digests[name] = text, digest
    tags, received_tags, own_tags = _merge_tags(base, own.tags, incoming.tags, removes_tags)
    return MergedNote(NoteContent(fields, tags), NoteBase(digests, received_tags, own_tags), conflicts)


def _merge_tags(
    base: NoteBase, own: Sequence[str], incoming: Sequence[str], removes: bool
) -> tuple[list[str], list[str], list[str]]:
    """Return the note's merged tags, and the `tags` and `own_tags` of the next base."""
    in_base, in_own, in_incoming = (set(map(fold, tags)) for tags in (base.tags, own, incoming))
    dropped = in_base - in_incoming - STUDY_TAGS if removes else set()
    removed = dropped - set(map(fold, base.own_tags))
    arrived = [tag for tag in incoming if fold(tag) not in in_base]
    return (
        [tag for tag in own if fold(tag) not in removed] + [t for t in arrived if fold(t) not in in_own],
        [tag for tag in base.tags if fold(tag) not in dropped] + arrived,
        [tag for tag in base.own_tags if fold(tag) not in dropped]
        + [t for t in arrived if fold(t) in in_own],
    )

"""Compares a teacher's deck with what was last published.

The preview shows the result, and publishing stores the same result. Only the notes that the teacher has
written since are compared, unless a subdeck was added or removed, or a note type has changed.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from classes.models import Share, SharedCard, SharedDeck, SharedFile, SharedNote, SharedNoteType
from classes.publishing.media import changed_files
from core.basics.batches import batches
from core.basics.errors import Conflict, InvalidInput
from core.change_feed.changes import feed_of
from core.collection_rules.decks import with_subdecks
from core.collection_rules.merging import STUDY_TAGS
from core.collection_rules.merging_types import design_of, original_names
from core.collection_rules.notes import CONTENT_FIELDS, folded_tags
from core.models import Card, Deck, Job, Note, NoteType
from core.models.lookups import id_in
from core.text.plain import fold
from core.vocabulary import NoteKind

MAX_NOTES, MAX_CARDS, MAX_CHARACTERS = 20_000, 50_000, 50_000_000
_TOO_LARGE = (
    f"A class deck can have {MAX_NOTES:,} notes, {MAX_CARDS:,} cards and "
    f"{MAX_CHARACTERS // 10**6} million characters at most. Hand out its subdecks one by one."
)
_NOTES_PER_QUERY = 500
_COPIED_COLUMNS = ("guid", "created_ms", "modified_ms", *CONTENT_FIELDS)
_REWRITING_JOBS = ("import", "undo_import", "change_note_type")


class CardPlace(NamedTuple):
    ord: int
    deck_origin: int


class NoteState(NamedTuple):
    note: SharedNote
    texts: dict[str, str]  # These are the fields that are not empty, by their original names.
    cards: dict[str, CardPlace]  # The keys are those of `SharedCard`.

    @property
    def content(self) -> tuple[Any, ...]:
        note = self.note
        return (
            note.type_origin,
            note.fields,
            note.tags,
            note.sort_text,
            self.texts,
            sorted(self.cards.items()),
        )


class NoteChange(NamedTuple):
    before: NoteState | None
    after: NoteState | None

    @property
    def latest(self) -> NoteState:
        state = self.after or self.before
        assert state is not None
        return state


class TypeChange(NamedTuple):
    before: SharedNoteType | None
    after: SharedNoteType


@dataclass
class Changes:
    share: Share
    revision: int  # The teacher's collection was read at this revision.
    decks: list[SharedDeck]
    types: list[TypeChange] = field(default_factory=list)
    notes: list[NoteChange] = field(default_factory=list)
    designs: dict[int, NoteType] = field(default_factory=dict)  # These are the teacher's note types, by id.
    files: list[SharedFile] = field(default_factory=list)
    missing_files: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.types or self.notes or self.files or self.decks != list(self.share.decks.values()))

    @cached_property
    def fingerprint(self) -> str:
        """A text that is the same for two comparisons only if they would publish the same."""
        notes = sorted(
            (each.latest.note.guid, repr(each.after and each.after.content)) for each in self.notes
        )
        types = sorted((each.after.origin, each.after.teacher_revision) for each in self.types)
        return hashlib.sha256(repr((self.decks, types, notes)).encode()).hexdigest()


def deck_tree(top: Deck) -> list[SharedDeck]:
    decks = sorted(with_subdecks(top), key=lambda deck: deck.folded_path)
    id_of = {deck.folded_path: deck.pk for deck in decks}
    return [
        SharedDeck(
            deck.pk,
            None if deck == top else id_of.get(deck.folded_path[:-1], top.pk),
            deck.name if deck == top else deck.path[-1],
            deck.description,
            deck.mode,
        )
        for deck in decks
    ]


def unpublished_changes(share: Share) -> Changes:
    """The share may be unsaved. Raise `Conflict` if its deck cannot be published now."""
    teacher = share.live_teacher
    feed = feed_of(teacher)
    if (deck := Deck.objects.owned_by(teacher).live().filter(pk=share.deck_id or 0).first()) is None:
        raise Conflict(
            "You have deleted this deck, so there is nothing to publish. The pupils keep their cards."
        )
    if Job.objects.owned_by(teacher).filter(kind__in=_REWRITING_JOBS, status=Job.Status.RUNNING).exists():
        raise Conflict(
            "An import or a change of a note type is still running. Try again when it has finished."
        )
    changes = Changes(share, feed.revision, deck_tree(deck))
    changes.designs = NoteType.objects.owned_by(teacher).in_bulk()
    comparison = _Comparison(changes)
    has_same_decks = {each.origin for each in changes.decks} == share.decks.keys()
    comparison.compare_notes(only_written=has_same_decks and feed.deletion_revision <= share.read_revision)
    changes.files, changes.missing_files = changed_files(
        share,
        [each.after.note for each in changes.notes if each.after],
        comparison.changed_types(),
        changes.designs,
    )
    return changes


class _Comparison:
    def __init__(self, changes: Changes) -> None:
        self._changes, self._share = changes, changes.share
        self._cards = Card.objects.live().filter(id_in("deck", [deck.origin for deck in changes.decks]))
        self._published = SharedNote.objects.filter(share=self._share.pk or 0, is_removed=False)
        types = SharedNoteType.objects.filter(share=self._share.pk or 0)
        self._published_types = {each.origin: each for each in types}
        self._compared_types: set[int] = set()
        self._published_keys = {each.origin: original_names(each.design["fields"]) for each in types}
        self._field_keys = {pk: original_names(each.fields) for pk, each in changes.designs.items()}
        self._template_keys = {pk: original_names(each.templates) for pk, each in changes.designs.items()}

    def changed_types(self) -> list[NoteType]:
        return [self._changes.designs[each.after.origin] for each in self._changes.types]

    def compare_notes(self, *, only_written: bool) -> None:
        if only_written:
            guid_of = dict(self._written_notes().values_list("pk", "guid"))
            guids, cards = set(guid_of.values()), self._cards.filter(id_in("note", list(guid_of)))
        else:
            guids, cards = set(self._published.values_list("guid", flat=True)), self._cards
        places: dict[int, dict[int, int]] = defaultdict(dict)
        # New cards reach the pupils in the order in which the teacher would get them.
        in_order = sorted(
            cards.values_list("new_position", "source_id", "note", "ord", "deck")[: MAX_CARDS + 1],
            key=lambda card: (card[0] or 0, card[1]),
        )
        if len(in_order) > MAX_CARDS:
            raise InvalidInput("deck", _TOO_LARGE)
        for _, _, note_id, ord, deck_id in in_order:
            places[note_id][ord] = deck_id
        if len(places) > MAX_NOTES:
            raise InvalidInput("deck", _TOO_LARGE)
        characters = 0
        for note_ids in batches(places, _NOTES_PER_QUERY):
            present = list(self._present(note_ids, places))
            if (
                characters := characters + sum(len(text) for each in present for text in each.note.fields)
            ) > MAX_CHARACTERS:
                raise InvalidInput("deck", _TOO_LARGE)
            published = self._published_states([each.note.guid for each in present])
            for after in present:
                guids.discard(after.note.guid)
                if (before := published.get(after.note.guid)) is None or before.content != after.content:
                    self._changes.notes.append(NoteChange(before, after))
        for removed in batches(sorted(guids), _NOTES_PER_QUERY):
            self._changes.notes += [
                NoteChange(each, None) for each in self._published_states(removed).values()
            ]
        gained = sum(bool(each.after) - bool(each.before) for each in self._changes.notes)
        if gained > 0 and self._published.count() + gained > MAX_NOTES:
            raise InvalidInput("deck", _TOO_LARGE)

    def _written_notes(self) -> QuerySet[Note]:
        """Return the notes that may differ from the published ones. They may be in any deck."""
        since = {"owner": self._share.teacher_id, "revision__gt": self._share.read_revision}
        ids = [
            *Note.objects.filter(**since).values_list("pk", flat=True),
            *Card.objects.filter(**since, note__isnull=False).values_list("note", flat=True),
        ]
        redesigned = [
            pk
            for pk, note_type in self._changes.designs.items()
            if pk in self._published_types and self._published_types[pk].design != _shared_design(note_type)
        ]
        return Note.objects.filter(id_in("pk", ids) | Q(note_type__in=redesigned))

    def _present(self, note_ids: list[int], places: dict[int, dict[int, int]]) -> Iterator[NoteState]:
        rows = Note.objects.filter(pk__in=note_ids).values("pk", "note_type", "revision", *_COPIED_COLUMNS)
        by_id = {row["pk"]: row for row in rows}
        for row in (by_id[pk] for pk in note_ids if pk in by_id):
            note_type = self._compared_type(row["note_type"])
            note = SharedNote(
                type_origin=note_type.pk,
                teacher_revision=row["revision"],
                **{name: row[name] for name in _COPIED_COLUMNS},
            )
            note.tags = " ".join(tag for tag in note.tags.split() if fold(tag) not in STUDY_TAGS)
            note.folded_tags = folded_tags(note.tags)
            keys = self._template_keys[note_type.pk] if note_type.kind == NoteKind.NORMAL else []
            cards = {
                keys[ord] if ord < len(keys) else str(ord): CardPlace(ord, deck_id)
                for ord, deck_id in places[row["pk"]].items()
            }
            yield NoteState(note, _texts(self._field_keys[note_type.pk], note.fields), cards)

    def _compared_type(self, pk: int) -> NoteType:
        """Return one of the teacher's note types, and add it to the changes if it is new or has changed."""
        note_type = self._changes.designs.get(pk)
        if note_type is None or note_type.replaced_by_id:
            raise Conflict("A note type of this deck is being changed. Try again when that has finished.")
        if pk not in self._compared_types:
            self._compared_types.add(pk)
            before, design = self._published_types.get(pk), _shared_design(note_type)
            if before is None or before.design != design:
                after = SharedNoteType(
                    origin=pk,
                    teacher_revision=note_type.revision,
                    source_id=note_type.source_id,
                    modified_ms=note_type.modified_ms,
                    design=design,
                )
                self._changes.types.append(TypeChange(before, after))
        return note_type

    def _published_states(self, guids: list[str]) -> dict[str, NoteState]:
        notes = list(self._published.filter(guid__in=guids)) if self._share.pk else []
        cards: dict[int, dict[str, CardPlace]] = defaultdict(dict)
        rows = SharedCard.objects.filter(note__in=notes, is_removed=False)
        for note_id, key, ord, deck_origin in rows.values_list("note", "key", "ord", "deck_origin"):
            cards[note_id][key] = CardPlace(ord, deck_origin)
        return {
            note.guid: NoteState(
                note, _texts(self._published_keys[note.type_origin], note.fields), cards[note.pk]
            )
            for note in notes
        }


def _texts(keys: Iterable[str], fields: Iterable[str]) -> dict[str, str]:
    return {key: text for key, text in zip(keys, fields, strict=False) if text}


def _shared_design(note_type: NoteType) -> dict[str, Any]:
    design = design_of(note_type)
    for template in design["templates"]:
        template.pop("deck", None)  # This names one of the teacher's decks, which the pupils may not have.
    return design

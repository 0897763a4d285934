"""Plans what an import does with each note. The preview counts these plans, and the import carries them out.

`Note.last_imported` holds the base of the three-way merge, once for packages and once for tables. They are
apart so that a learner's edits by way of a spreadsheet count as their own when a deck's new edition comes.
A class deck adds one more base for each teacher.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from operator import attrgetter
from typing import Any, NamedTuple

from collection.formats.options import IfConflict, ImportOptions
from collection.formats.records import CardRecord, NoteRecord, Source
from collection.importing.context import columns_of
from collection.importing.note_types import Conversion, NoteTypePlanner
from core.collection_rules.merging import NoteBase, NoteContent, base_of, merge_note
from core.collection_rules.merging_types import original_names
from core.collection_rules.notes import clean_tags, first_field_hash, searchable, set_content
from core.models import Card, Note, User
from core.rendering.cards import card_ordinals
from core.rendering.references import rename_media

PACKAGE, TABLE = "package", "table"


class Outcome(StrEnum):
    NEW = "new"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    CONFLICTING = "conflicting"


class Difference(NamedTuple):
    field: str
    own: str
    in_file: str


@dataclass(slots=True)
class NotePlan:
    outcome: Outcome
    note: Note  # This unsaved note has the values that the note will have.
    own: Note | None = None  # This is the stored note, if there is one.
    own_deck: str = ""
    cards: list[CardRecord] = field(default_factory=list)
    emptied_ords: list[int] = field(default_factory=list)  # These cards lose their question, and are hidden.
    # These are the conflicts if there are any, and otherwise what is updated.
    differences: list[Difference] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class NotePlanner:
    """Compares a file's notes with the collection. It only reads the database."""

    def __init__(
        self,
        user: User,
        source: Source,
        options: ImportOptions,
        renamed_media: Mapping[str, str],
        now_ms: int,
    ) -> None:
        self._user, self._source, self._renamed_media, self._now_ms = user, source, renamed_media, now_ms
        self._replace = options.if_conflict == IfConflict.REPLACE
        self._kind = TABLE if source.table else PACKAGE
        self._guids = NumberedGuids(user)
        self.read_note_types()

    def read_note_types(self) -> None:
        """Read the learner's note types. Call this again after the learner has changed any of them."""
        self.types = NoteTypePlanner(self._user, self._source, self._renamed_media, self._replace)
        if not self._source.table:  # A package's note types are imported even if they have no notes.
            for index in range(len(self._source.note_types)):
                self.types.conversion(None, index)

    def plan(self, records: Sequence[NoteRecord]) -> list[NotePlan]:
        stored = self._guids.notes_with([record.guid for record in records])
        own_notes = [
            next((note for note in stored[record.guid] if self._is_same_note(note, record)), None)
            for record in records
        ]
        decks: dict[int, dict[int, str]] = defaultdict(dict)
        if note_ids := [note.pk for note in own_notes if note]:
            cards = Card.objects.live().filter(note__in=note_ids).order_by("ord")
            for note_id, ord, deck in cards.values_list("note", "ord", "deck__name"):
                decks[note_id][ord] = deck
        return [
            self._merge(record, own, decks[own.pk]) if own else self._add(record, stored[record.guid])
            for record, own in zip(records, own_notes, strict=True)
        ]

    def _is_same_note(self, note: Note, record: NoteRecord) -> bool:
        # The rows of a table were given the guids of their notes when the table was read.
        return bool(self._source.table) or self.types.agrees(note.note_type_id, record.note_type)

    def _add(self, record: NoteRecord, same_guid: list[Note]) -> NotePlan:
        conversion = self.types.conversion(None, record.note_type)
        content = self._content_of(record, conversion)
        note = Note(
            **columns_of(record, ("source_id", "created_ms", "modified_ms")),
            guid=unused_guid(record.guid, same_guid),
            note_type=conversion.note_type,
        )
        set_content(note, [content.fields.get(key, "") for key in conversion.field_keys], content.tags)
        note.last_imported = {self._kind: self._stored_base(base_of(content), record, note.first_field_hash)}
        plan = NotePlan(Outcome.NEW, note, cards=_converted(record.cards, conversion))
        if same_guid:
            plan.warnings.append(
                "Notes that have the same id as one of yours but another note type, so they are kept apart"
            )
        if not plan.cards:
            if not (ordinals := card_ordinals(conversion.layout, note.fields, note.tags)):
                plan.warnings.append("Notes whose card has no question until you edit them")
            deck = record.cards[0].deck if record.cards else record.deck
            plan.cards = [CardRecord(None, ord=ord, deck=deck) for ord in ordinals or [0]]
        return plan

    def _merge(self, record: NoteRecord, own: Note, decks: dict[int, str]) -> NotePlan:
        """Plan the merge into a stored note. `decks` names the deck of each of its live cards, by ordinal."""
        own.note_type = self.types.own_type(own.note_type_id)
        plan = NotePlan(Outcome.UNCHANGED, own, own, next(iter(decks.values()), ""))
        if self._source.table and self._source.table.keeps_existing_notes and own.deleted_ms is None:
            return plan
        conversion = self.types.conversion(own.note_type_id, record.note_type)
        keys, incoming = conversion.field_keys, self._content_of(record, conversion)
        own_fields = ["" if position is None else own.fields[position] for position in conversion.own_fields]
        before = NoteContent(dict(zip(keys, own_fields, strict=True)), own.tags.split())
        bases = bases_after_conversion(own, conversion)
        base, base_ms = self._base(bases, own, before)
        if not self._source.table and record.modified_ms < base_ms:
            if any(text != before.fields[key] for key, text in incoming.fields.items()):
                plan.warnings.append("Notes left as they are, since your version is newer")
        else:
            merged = merge_note(
                base, before, incoming, replace=self._replace, removes_tags=not self._source.table
            )
            if (
                merged.content != before
                or conversion.note_type is not own.note_type
                or self._kind not in bases
                or record.origin not in (None, bases[self._kind].get("origin"))
            ):
                first_field = first_field_hash(searchable(incoming.fields.get(keys[0], "")))
                origin = {key: value for key, value in bases.get(self._kind, {}).items() if key == "origin"}
                bases[self._kind] = origin | self._stored_base(merged.base, record, first_field)
                plan.note = self._changed_note(own, record, conversion, merged.content, bases)
            _describe(plan, conversion, before, incoming, merged.content, merged.conflicts)
        if own.deleted_ms is not None:
            plan.outcome = Outcome.NEW
        plan.cards = _cards_for(plan, record, conversion, decks)
        if self._source.table and plan.differences:
            before_ords = card_ordinals(own.note_type.layout, own.fields, own.tags)
            wanted = card_ordinals(conversion.layout, plan.note.fields, plan.note.tags)
            plan.emptied_ords = [ord for ord in before_ords if ord in decks and ord not in wanted and wanted]
        return plan

    def _base(self, bases: dict[str, Any], own: Note, content: NoteContent) -> tuple[NoteBase, int]:
        """Return the base of the merge, and the time before which a file's version is older than it."""
        if stored := bases.get(self._kind):
            base = NoteBase(stored["digests"], stored.get("tags", []), stored.get("own_tags", []))
            return base, stored.get("modified_ms", 0)
        if bases:
            other = next(iter(bases.values()))
            return NoteBase(other["digests"]), other.get("modified_ms", 0)
        if own.modified_ms == own.created_ms:  # The note was written here, and has not been edited.
            return replace(base_of(content), tags=()), own.modified_ms // 1000 * 1000
        return NoteBase(), 0

    def _stored_base(self, base: NoteBase, record: NoteRecord, first_field: int) -> dict[str, Any]:
        # By the hash, a row finds its note after the learner has edited the note's first field.
        extra = (
            {"first_field": str(first_field)} if self._source.table else {"modified_ms": record.modified_ms}
        )
        optional = {"tags": base.tags, "own_tags": base.own_tags, "origin": record.origin}
        return {"digests": base.digests} | {key: value for key, value in optional.items() if value} | extra

    def _changed_note(
        self,
        own: Note,
        record: NoteRecord,
        conversion: Conversion,
        content: NoteContent,
        bases: dict[str, Any],
    ) -> Note:
        note = Note(note_type=conversion.note_type, modified_ms=own.modified_ms, last_imported=bases)
        set_content(note, list(content.fields.values()), content.tags)
        if (note.fields, note.tags) != (own.fields, own.tags):
            is_newer = record.modified_ms > own.modified_ms
            note.modified_ms = record.modified_ms if is_newer else max(self._now_ms, own.modified_ms + 1)
        return note

    def _content_of(self, record: NoteRecord, conversion: Conversion) -> NoteContent:
        table = self._source.table
        given = table.fields_with_column[record.note_type] if table else range(len(record.fields))
        fields = {
            key: rename_media(record.fields[position], self._renamed_media)
            for key, position in zip(conversion.field_keys, conversion.file_fields, strict=True)
            if position is not None and position in given
        }
        return NoteContent(fields, clean_tags(record.tags))


class NumberedGuids:
    """Finds the notes that were imported with a guid.

    A user's guids are unique. If unrelated notes arrive with the same guid, the later ones are stored with a
    space and a number after it. Anki's own guids contain no space.
    """

    def __init__(self, user: User) -> None:
        self._notes = Note.objects.owned_by(user)
        self._original_of = {
            guid: guid.rpartition(" ")[0]
            for guid in self._notes.filter(guid__contains=" ").values_list("guid", flat=True)
            if guid.rpartition(" ")[2].isdecimal()
        }

    def notes_with(self, guids: Sequence[str]) -> dict[str, list[Note]]:
        found: dict[str, list[Note]] = {guid: [] for guid in guids}
        numbered = [guid for guid, original in self._original_of.items() if original in found]
        # Sorting by id in the query would keep SQLite from using the index of guids.
        for note in sorted(self._notes.filter(guid__in=[*guids, *numbered]), key=attrgetter("pk")):
            for guid in {note.guid, self._original_of.get(note.guid)}:
                if guid in found:
                    found[guid].append(note)
        return found


def unused_guid(guid: str, same_guid: Sequence[Note]) -> str:
    taken, number, candidate = {note.guid for note in same_guid}, 1, guid
    while candidate in taken:
        number += 1
        candidate = f"{guid} {number}"
    return candidate


def bases_after_conversion(own: Note, conversion: Conversion) -> dict[str, Any]:
    """Return the note's stored bases, with the field names of the note type that it gets."""
    bases = dict(own.last_imported or {})
    if conversion.note_type is own.note_type:
        return bases
    old_keys, pairs = (
        original_names(own.note_type.fields),
        zip(conversion.own_fields, conversion.field_keys, strict=True),
    )
    new_key = {old_keys[position]: key for position, key in pairs if position is not None}
    return {
        kind: base
        | {"digests": {new_key[key]: each for key, each in base["digests"].items() if key in new_key}}
        for kind, base in bases.items()
    }


def _describe(
    plan: NotePlan,
    conversion: Conversion,
    before: NoteContent,
    incoming: NoteContent,
    after: NoteContent,
    conflicts: list[str],
) -> None:
    """Set the plan's outcome and differences."""
    if after == before and not conflicts:
        return
    plan.outcome = Outcome.CONFLICTING if conflicts else Outcome.UPDATED
    names = dict(zip(conversion.field_keys, conversion.note_type.field_names, strict=True))
    for key in conflicts or [key for key in names if after.fields[key] != before.fields[key]]:
        plan.differences.append(Difference(names[key], before.fields[key], incoming.fields[key]))
    if not conflicts and after.tags != before.tags:
        plan.differences.append(Difference("Tags", " ".join(before.tags), " ".join(after.tags)))


def _converted(cards: list[CardRecord], conversion: Conversion) -> list[CardRecord]:
    """Return the cards with the ordinals of the note's type, without those whose template was deleted."""
    if (ordinals := conversion.ordinals) is None:
        return list(cards)
    return [
        card if ordinals[card.ord] == card.ord else replace(card, ord=ordinals[card.ord])
        for card in cards
        if card.ord in ordinals
    ]


def _cards_for(
    plan: NotePlan, record: NoteRecord, conversion: Conversion, decks: dict[int, str]
) -> list[CardRecord]:
    """Return the cards to import for a stored note. A card that the learner's edits emptied stays away."""
    cards = _converted(record.cards, conversion)
    if cards and (not decks or all(card.ord in decks for card in cards)):
        return cards
    wanted = card_ordinals(conversion.layout, plan.note.fields, plan.note.tags)
    if cards:
        return [card for card in cards if card.ord in decks or card.ord in wanted]
    if decks and plan.outcome == Outcome.UNCHANGED:
        return []
    missing = [ord for ord in wanted if ord not in decks] if decks else wanted or [0]
    return [CardRecord(None, ord=ord, deck=plan.own_deck or record.deck) for ord in missing]

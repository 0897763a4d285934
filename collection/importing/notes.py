"""Writes the notes of an import, and their cards, as `note_plans.py` has planned them."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from collection.formats.records import NoteRecord
from collection.importing.cards import CardDraft, CardWriter
from collection.importing.context import ImportContext, columns_of
from collection.importing.note_plans import NotePlan, NotePlanner, Outcome
from collection.importing.note_warnings import NoteWarnings
from core.collection_rules.notes import CONTENT_FIELDS, next_new_position
from core.collection_rules.source_ids import create_with_source_ids
from core.models import Card, ChangeFeed, Deck, Note, NoteType
from core.undo.recording import Overwrites
from core.writes.writer import Writer

_MERGED_COLUMNS = (*CONTENT_FIELDS, "modified_ms", "note_type_id")
_Drafts = list[tuple[NotePlan, list[CardDraft]]]


class NoteWriter:
    """Plans each chunk before it takes the lock, and plans it again if the learner wrote in between."""

    def __init__(self, context: ImportContext, cards: CardWriter, planner: NotePlanner) -> None:
        self._context, self._cards, self._planner = context, cards, planner
        self._warnings = NoteWarnings(context.user, context.warnings)
        self._position = next_new_position(context.user)
        self.outcomes: Counter[Outcome] = Counter()
        # An interrupted attempt of this import may have changed these notes already.
        parts = context.change.parts.filter(model=Note._meta.label_lower)
        self._earlier_outcomes = {
            row[0]: Outcome.NEW if "deleted_ms" in part.columns else Outcome.UPDATED
            for part in parts.iterator()
            for row in part.rows
        }
        with context.chunks.writing() as writer:
            planner.read_note_types()
            planner.types.save(writer, context)
            self._planned_at = writer.feed.revision

    def write(self, records: Sequence[NoteRecord]) -> None:
        drafts = self._draft(records)
        with self._context.chunks.writing() as writer:
            if self._is_outdated(writer.feed):
                self._planner.read_note_types()
                self._cards.forget_decks()
                drafts = self._draft(records)
            self._planner.types.save(writer, self._context)
            self._save_notes(writer, [plan for plan, _ in drafts])
            self._cards.write(
                writer, [(plan.own or plan.note, card) for plan, cards in drafts for card in cards]
            )
            self._planned_at = writer.feed.revision
        for plan, _ in drafts:
            self.outcomes[self._outcome_of(plan)] += 1
            self._warnings.check(plan)
            if plan.outcome == Outcome.CONFLICTING:
                self._context.warnings.count(
                    "Notes in which you and the file changed the same field", plan.note
                )

    def _draft(self, records: Sequence[NoteRecord]) -> _Drafts:
        plans = self._planner.plan(records)
        for plan in plans:
            if generated := [card for card in plan.cards if card.source_id is card.new_position is None]:
                for card in generated:
                    card.new_position = self._position
                self._position += 1
        drafts = iter(self._cards.drafts((card for plan in plans for card in plan.cards), with_note=True))
        return [(plan, list(islice(drafts, len(plan.cards)))) for plan in plans]

    def _is_outdated(self, feed: ChangeFeed) -> bool:
        if feed.revision == self._planned_at:
            return False
        since = {"owner": self._context.user, "revision__gt": self._planned_at}
        return (
            feed.deletion_revision > self._planned_at
            or Note.objects.filter(**since).exists()
            or NoteType.objects.filter(**since).exists()
            or Deck.objects.filter(**since, deleted_ms__isnull=False).exists()
        )

    def _save_notes(self, writer: Writer, plans: list[NotePlan]) -> None:
        new_notes, only_base_changed, overwrites = [], [], Overwrites()
        for plan in plans:
            note, own = plan.note, plan.own
            note.note_type_id = note.note_type.pk  # The note type may have been saved just now.
            if own is None:
                vars(note).update(self._context.common_columns)
                new_notes.append(note)
            elif overwrites.set(own, columns_of(note, _MERGED_COLUMNS) | {"deleted_ms": None}):
                overwrites.set(own, {"last_imported": note.last_imported})
            elif own.last_imported != note.last_imported:
                # This is not recorded, so that an import which changed nothing is not offered for undoing.
                own.last_imported = note.last_imported
                only_base_changed.append(own)
            if plan.emptied_ords:
                for card in Card.objects.live().filter(note=own, ord__in=plan.emptied_ords):
                    overwrites.set(card, {"deleted_ms": self._context.now_ms})
        overwrites.save(writer, self._context.change)
        writer.save_many(only_base_changed, ["last_imported"])
        create_with_source_ids(writer, new_notes, self._context.now_ms)

    def _outcome_of(self, plan: NotePlan) -> Outcome:
        if plan.own is None or plan.outcome != Outcome.UNCHANGED:
            return plan.outcome
        if plan.own.imported_by_id == self._context.entry.pk:
            return Outcome.NEW
        return self._earlier_outcomes.get(plan.own.pk, plan.outcome)

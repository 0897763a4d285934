"""Imports cards and their reviews. A card and its reviews are always written in the same transaction."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet

from collection.formats.records import CardRecord, ReviewRecord
from collection.importing.context import ImportContext, columns_of
from collection.importing.decks import Decks
from collection.importing.log_ids import TIME_BASED_IDS
from collection.importing.starts import starting_state
from core.basics.days import StudyCalendar
from core.collection_rules.merging import merge_value
from core.collection_rules.source_ids import create_with_source_ids
from core.models import Card, Note, Review
from core.models.lookups import id_in
from core.undo.recording import Overwrites
from core.vocabulary import Phase
from core.writes.writer import Writer
from scheduling.card_state.memory_columns import scheduler_for, set_memory_state, set_start_state
from scheduling.card_state.replaying import replay_cards, replayed_together
from scheduling.memory.scheduler import Scheduler

_PROGRESS_FIELDS = (
    *Card.SCHEDULE_FIELDS,
    "new_position",
    "source_ease",
    "burial",
    "buried_until_day",
)
_UNMARKED = {"suspended": False, "flag": 0}
_COPIED_FROM_RECORD = (
    *("ord", "new_position", "suspended", "burial", "flag"),
    *("source_ease", "source_id", "source_note_id", "source_deck_id"),
)
_ROW_COLUMNS = ("study_day", *ReviewRecord._fields)
_event_in = itemgetter(*map(_ROW_COLUMNS.index, ("at_ms", "study_day", "kind", "rating", "phase_before")))
_REVIEW_DETAIL_FIELDS = ("interval_before_s", "interval_after_s", "source_ease", "ahead")


@dataclass(slots=True)
class CardDraft:
    """An unsaved card with its review rows, built as if the card did not exist in the collection yet.

    Drafts are computed before the write lock is taken, to keep the lock short.
    """

    record: CardRecord
    card: Card
    rows: list[tuple[Any, ...]]  # Each row has the values of `_ROW_COLUMNS`, in that order.


class CardWriter:
    def __init__(self, context: ImportContext, decks: Decks, calendar: StudyCalendar) -> None:
        self._context, self._decks, self._calendar = context, decks, calendar
        self._models: dict[int, Scheduler] = {}
        self._blank = Card(**context.common_columns)

    def forget_decks(self) -> None:
        """Look decks up again, because the learner may have deleted some."""
        self._decks.forget()

    def drafts(self, records: Iterable[CardRecord], *, with_note: bool) -> list[CardDraft]:
        drafts = [self._draft(record, with_note) for record in records]
        studied = [
            (self._models[draft.card.live_deck.preset_id], draft.card, list(map(_event_in, draft.rows)))
            for draft in drafts
            if with_note and draft.card.phase != Phase.NEW
        ]
        for (model, card, _), state in zip(studied, replayed_together(studied), strict=True):
            set_memory_state(card, model, state)
        return drafts

    def _draft(self, record: CardRecord, with_note: bool) -> CardDraft:
        context, day_of = self._context, self._calendar.day_of
        rows = [(day_of(review.at_ms), *review) for review in record.reviews]
        source_id = record.source_id
        card = copy(self._blank)  # Copying is several times as fast as Django's model constructor.
        vars(card).update(
            columns_of(record, _COPIED_FROM_RECORD),
            created_ms=source_id if source_id and source_id in TIME_BASED_IDS else context.now_ms,
            buried_until_day=day_of(min(record.modified_ms, context.now_ms)) + 1 if record.burial else 0,
            last_imported=_marks_of(record),
        )
        if with_note:
            card.deck, card.schedule = self._decks.named(record.deck), record.schedule
            preset = card.live_deck.preset
            if preset.pk not in self._models:
                self._models[preset.pk] = scheduler_for(context.user, preset)
            model, retention = self._models[preset.pk], preset.historical_retention
            start = starting_state(
                record, model.fsrs6, retention=retention, calendar=self._calendar, now_ms=context.now_ms
            )
            if start:
                set_start_state(card, start)
        return CardDraft(record, card, rows)

    def write(self, writer: Writer, drafts: list[tuple[Note | None, CardDraft]]) -> None:
        user = writer.user
        own_cards = Card.objects.owned_by(user)
        source_ids = [draft.record.source_id for _, draft in drafts if draft.record.source_id is not None]
        by_source = {c.source_id: c for c in own_cards.filter(id_in("source_id", source_ids))}
        siblings = Card.objects.filter(id_in("note", list({note.pk for note, _ in drafts if note})))
        by_note_and_ord = {(card.note_id, card.ord): card for card in siblings if card.owner_id == user.pk}
        new_drafts, matched = [], []
        for note, draft in drafts:
            draft.card.note = note
            same_id = by_source.get(draft.card.source_id)
            joinable = (
                same_id if same_id and (note is None or _is_history_of(same_id, draft.record)) else None
            )
            if card := (by_note_and_ord.get((note.pk, draft.card.ord)) if note else None) or joinable:
                matched.append((card, draft))
            else:
                new_drafts.append(draft)
        self._create(writer, new_drafts)
        self._merge(writer, matched)

    def _create(self, writer: Writer, drafts: list[CardDraft]) -> None:
        create_with_source_ids(writer, [draft.card for draft in drafts], self._context.now_ms)
        self._add_history(writer, ((draft.card, draft.rows) for draft in drafts))
        replay_cards(writer, [d.card.pk for d in drafts if d.card.deck and d.card.deck.is_reading])

    def _merge(self, writer: Writer, pairs: list[tuple[Card, CardDraft]]) -> None:
        """Merge each imported card into the existing card that it matches.

        The reviews of both are combined, and the schedule comes from whichever was studied last.
        """
        instants: dict[int, set[int]] = defaultdict(set)
        latest_ms: dict[int, int] = defaultdict(int)
        stored = Review.objects.filter(card__in=[card.pk for card, _ in pairs])
        _fill_in_review_details(writer, stored, pairs)
        for card_id, at_ms, undone in stored.values_list("card", "at_ms", "undone"):
            instants[card_id].add(at_ms)
            latest_ms[card_id] = max(latest_ms[card_id], 0 if undone else at_ms)
        histories, stale, overwrites = [], [], Overwrites()
        for card, draft in pairs:
            pairs_of_row = zip(draft.record.reviews, draft.rows, strict=True)
            added = [row for review, row in pairs_of_row if review.at_ms not in instants[card.pk]]
            histories.append((card, added))
            if overwrites.set(card, self._changes(card, draft, latest_ms[card.pk])) or added:
                stale.append(card.pk)
        overwrites.save(writer, self._context.change)
        self._add_history(writer, histories)
        if stale:
            replay_cards(writer, stale)

    def _add_history(self, writer: Writer, histories: Iterable[tuple[Card, list[tuple[Any, ...]]]]) -> None:
        common_columns, rows = self._context.common_columns, []
        for card, own in histories:
            shared = (card.pk, *common_columns.values())
            rows += [shared + row for row in own]
        writer.add_past_reviews(("card_id", *common_columns, *_ROW_COLUMNS), rows)

    def _changes(self, card: Card, draft: CardDraft, latest_ms: int) -> dict[str, Any]:
        incoming, reviews = draft.card, draft.record.reviews
        if incoming.note is None:
            return {}
        changes: dict[str, Any] = {}
        if card.note_id is None or card.deleted_ms is not None:
            changes = {
                "note_id": incoming.note.pk,
                "deck_id": incoming.deck_id,
                "ord": incoming.ord,
                "deleted_ms": None,
            }
        if card.note_id is None and card.phase == Phase.NEW:
            file_is_newer = True  # The existing card is only review history, so it has no schedule to keep.
        elif latest_ms or card.version:
            file_is_newer = bool(reviews) and reviews[-1].at_ms > latest_ms
        else:
            file_is_newer = bool(
                reviews
                or incoming.phase != Phase.NEW
                or incoming.suspended
                or incoming.burial
                or incoming.flag
            )
        if file_is_newer:
            progress = columns_of(incoming, _PROGRESS_FIELDS)
            progress |= _merged_marks(card, incoming)
            if progress != columns_of(card, tuple(progress)):
                changes |= progress | {"version": card.version + 1, "last_imported": incoming.last_imported}
                # The card was never studied or moved on this site, so it also takes the deck from the file.
                if not (latest_ms or card.version):
                    changes["deck_id"] = incoming.deck_id
            if card.start_ms is None:
                changes |= columns_of(incoming, Card.START_FIELDS)
        elif (reviews or incoming.suspended or incoming.flag) and _suspension_flag_and_deck(
            incoming
        ) != _suspension_flag_and_deck(card):
            cause = "Cards that stay as you suspended, flagged or moved them, although the file differs"
            self._context.warnings.count(cause, incoming.note)
        return changes


def _is_history_of(card: Card, record: CardRecord) -> bool:
    """Return whether a stored card with the record's id is the history, without a note, of the same card.

    Cards from different people can have the same id, so a small number needs more evidence.
    """
    if card.note_id:
        return False
    if card.source_id in TIME_BASED_IDS or card.reviews.exclude(key=None).exists():  # It was answered here.
        return True
    in_file = {(review.at_ms, review.rating) for review in record.reviews}
    return not in_file.isdisjoint(card.reviews.values_list("at_ms", "rating"))


def _marks_of(record: CardRecord) -> dict[str, Any] | None:
    return {"suspended": record.suspended, "flag": record.flag} if record.suspended or record.flag else None


def _merged_marks(card: Card, incoming: Card) -> dict[str, Any]:
    """Return the file's suspension and flag, unless the learner has changed them since the last file."""
    base = card.last_imported or _UNMARKED
    return {name: merge_value(base[name], getattr(card, name), getattr(incoming, name))[0] for name in base}


def _suspension_flag_and_deck(card: Card) -> tuple[object, ...]:
    return card.suspended, card.flag, card.deck_id


def _fill_in_review_details(
    writer: Writer, stored: QuerySet[Review], pairs: list[tuple[Card, CardDraft]]
) -> None:
    """Fill in the intervals and other details that stored reviews lack, if the file has them.

    Reviews that were imported from a review log lack these details, whereas an Anki package includes them.
    """
    incomplete = stored.filter(key=None, interval_after_s=None).values_list("card", "at_ms", "pk")
    ids = {(card_id, at_ms): pk for card_id, at_ms, pk in incomplete}
    writer.save_values(
        Review,
        _REVIEW_DETAIL_FIELDS,
        [
            (*columns_of(review, _REVIEW_DETAIL_FIELDS).values(), ids[card.pk, review.at_ms])
            for card, draft in pairs
            for review in draft.record.reviews
            if review.interval_after_s is not None and (card.pk, review.at_ms) in ids
        ],
    )

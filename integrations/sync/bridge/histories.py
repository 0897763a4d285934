"""Turns the log rows that a device has sent into reviews."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

from collection.formats.anki.revlog import read_history
from collection.formats.records import ReviewRecord
from collection.formats.warnings import Warnings
from core.basics.days import latest_plausible_ms
from core.models import Card, Review
from core.models.lookups import id_in
from core.vocabulary import Phase, ReviewKind
from integrations.sync.bridge.card_matching import Match
from integrations.sync.bridge.context import Bridge
from integrations.sync.mirror.log import ID
from integrations.sync.mirror.steps import Arrival
from integrations.sync.wire.collection_file import LogRows
from integrations.sync.wire.kinds import Kind
from scheduling.card_state.memory_columns import memory_state_of, set_memory_state
from scheduling.context_model_stats.rebuilds import queue_rebuild
from scheduling.context_model_stats.updating import update_records
from scheduling.intervals.next_states import NextStatesCalculator
from scheduling.study.applying import apply_answer, log_prediction

_BY_A_PERSON = (ReviewKind.ANSWER, ReviewKind.RESET, ReviewKind.SET_DUE)
_IMPOSSIBLE = "Answers whose time, button or type is impossible"


class _Stored(NamedTuple):
    at_ms: int
    kind: int
    phase_before: int | None
    undone: bool
    imported_by: int | None
    pk: int


@dataclass(slots=True)
class History:
    """The reviews of one card that are stored, and those that have just arrived. Both are oldest first."""

    stored: list[_Stored] = field(default_factory=list)
    new: list[ReviewRecord] = field(default_factory=list)
    confirmed_imports: list[int] = field(default_factory=list)  # These reviews were imported, and also sent.

    @property
    def last_stored_ms(self) -> int:
        """When a person last changed the schedule, or 0.

        Reviews that a wrong clock dated ahead do not count.
        """
        latest_ms = latest_plausible_ms()
        times = (row.at_ms for row in self.stored if row.kind in _BY_A_PERSON and not row.undone)
        return max((at_ms for at_ms in times if at_ms <= latest_ms), default=0)

    @property
    def last_new_ms(self) -> int:
        return max((review.at_ms for review in self.new if review.kind in _BY_A_PERSON), default=0)

    @property
    def has_stored_answers(self) -> bool:
        return any(row.kind == ReviewKind.ANSWER and not row.undone for row in self.stored)


def read_histories(bridge: Bridge, matches: Sequence[Match], log: LogRows) -> dict[int, History]:
    """Return the history of each card by its Anki id.

    The log's rows must be in order of time for each card.
    """
    histories = {match.anki_id: History() for match in matches}
    by_card = {match.card.pk: histories[match.anki_id] for match in matches if match.card}
    stored = Review.objects.filter(id_in("card", list(by_card))).order_by("card", "at_ms")
    for card_id, *columns in stored.values_list("card", *_Stored._fields):
        by_card[card_id].stored.append(_Stored._make(columns))

    renumbered, rows = bridge.links(Kind.REVIEW), defaultdict(list)
    renumbered.load_anki_ids(log[:, ID].tolist())
    for row_id, card_id, _, *columns in log.tolist():
        if not ((link := renumbered.of_anki_id(row_id)) and link.ours["card"] == card_id):
            rows[card_id].append((row_id, *columns))
    three_button = bridge.store.settings.get("schedVer", 1) == 1
    for card_id, own_rows in rows.items():
        history = histories[card_id]
        in_run = _is_in_learning_run([row for row in history.stored if row.at_ms < own_rows[0][0]])
        reviews = read_history(
            own_rows, three_button=three_button, warnings=Warnings(), in_learning_run=in_run
        )
        if len(reviews) < len(own_rows):
            for row_id in {row[0] for row in own_rows} - {review.at_ms for review in reviews}:
                bridge.leave_out(_IMPOSSIBLE, row_id)
        by_time = {review.at_ms: review for review in reviews}
        known = [row for row in history.stored if by_time.pop(row.at_ms, None)]
        history.new, history.confirmed_imports = (
            list(by_time.values()),
            [r.pk for r in known if r.imported_by],
        )
    return histories


def _is_in_learning_run(earlier: Sequence[_Stored]) -> bool:
    for row in reversed(earlier):
        if row.kind in (ReviewKind.ANSWER, ReviewKind.RESET) and not row.undone:
            return row.kind == ReviewKind.ANSWER and row.phase_before in (Phase.NEW, Phase.LEARNING)
    return False


def save_histories(
    bridge: Bridge, histories: Sequence[tuple[Card, History]], unsent: Collection[Card], arrival: Arrival
) -> None:
    """Store the new reviews.

    `unsent` are the cards of which only log rows have come. The caller replays all.
    """
    if confirmed := [pk for _, history in histories for pk in history.confirmed_imports]:
        # Undoing that import must no longer delete them.
        bridge.writer.update(Review.objects.filter(id_in("pk", confirmed)), imported_by=None)
    latest, past, day_of = [], [], bridge.user.calendar.day_of
    for card, history in histories:
        if history.new and not arrival.is_upload and _are_latest(bridge, card, history):
            latest.append((card, history.new))
        else:
            past += [(bridge.user.pk, card.pk, day_of(review.at_ms), *review) for review in history.new]
    needs_rebuild = _append(bridge, latest, unsent) if latest else False
    bridge.writer.add_past_reviews(("owner_id", "card_id", "study_day", *ReviewRecord._fields), past)
    if needs_rebuild or (past and not arrival.is_upload):
        queue_rebuild(bridge.user)


def _are_latest(bridge: Bridge, card: Card, history: History) -> bool:
    if card.deck_id is None or bridge.decks[card.deck_id].is_reading:
        return False
    earlier_ms = max(history.last_stored_ms, card.start_ms or 0)
    return earlier_ms < history.new[0].at_ms and history.new[-1].at_ms <= latest_plausible_ms()


def _append(
    bridge: Bridge, histories: Sequence[tuple[Card, list[ReviewRecord]]], unsent: Collection[Card]
) -> bool:
    """Add reviews like answers that were given here, so that fits and charts stay current.

    Return whether the context records must be rebuilt.
    """
    user, writer, store = bridge.user, bridge.writer, bridge.learner.context_records
    cards = list(bridge.learner.in_own_decks(card for card, _ in histories).values())
    calculator = NextStatesCalculator(bridge.learner, cards)
    reviews = [
        Review(
            owner=user, card=card, study_day=user.calendar.day_of(each.at_ms), undone=False, **each._asdict()
        )
        for card, records in histories
        for each in records
    ]
    reviews.sort(key=lambda review: review.at_ms)
    if store:
        store.read(cards)
    rescheduled = set()
    for review in reviews:
        card, scheduler = review.card, calculator.scheduler(review.card)
        if review.kind == ReviewKind.RESET:
            set_memory_state(card, scheduler, None)
        if review.kind != ReviewKind.ANSWER:
            continue
        before = None if review.phase_before == Phase.NEW else memory_state_of(card)
        log_prediction(user, scheduler, card, review, before)
        if card in unsent:
            # The device's row lost against a later change from another device, and its schedule with it.
            apply_answer(user, calculator, card, copy(review))
            rescheduled.add(card)
        after = scheduler.after(before, review.rating, review.at_ms, review.study_day, review.phase_before)
        if store:
            after = scheduler.corrected(after, update_records(writer, store, card, review, scheduler, before))
        set_memory_state(card, scheduler, after)
    writer.add_answers(reviews)
    writer.save_many(list(rescheduled), Card.SCHEDULE_FIELDS)
    if store:
        store.save(bridge.writer)
    return bool(store and store.needs_rebuild)
